package dev.baton.controller.render;

import dev.baton.acl.Password;
import dev.baton.acl.UserLine;
import dev.baton.api.DisruptionBudget;
import dev.baton.api.ValkeyClusterSpec;
import dev.baton.controller.kube.Labels;
import dev.baton.controller.kube.Metadata;
import dev.baton.controller.kube.Wiring;
import dev.baton.controller.model.ClusterId;
import dev.baton.controller.model.desired.Desired;
import dev.baton.controller.model.desired.Revisions;
import dev.baton.controller.model.desired.ScriptDelivery;
import dev.baton.controller.model.desired.Settings;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.Member;
import dev.baton.controller.model.network.Listeners;
import dev.baton.controller.model.topology.Shard;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Everything that a cluster has besides its members. */
public record SupportingObjects(
        ClusterId cluster, ValkeyClusterSpec spec, Desired desired, Optional<ConfigMap> scripts, Wiring wiring) {
    /** All but the Secret that the passwords come from. */
    public List<HasMetadata> all(Password app, PodSecret podSecret, Revisions revisions, List<Shard> shards) {
        Settings accepted = revisions.settingsForNew(desired.settings());
        // Until the spec's own default user is in the ACL, the generated password is the only one that works.
        boolean generated = podSecret.users().contains(UserLine.unrestricted(app));
        Listeners listeners = wiring.wire().listeners();
        List<HasMetadata> objects = new ArrayList<>(List.of(
                Secrets.app(cluster, generated ? Optional.of(app) : Optional.empty(), wiring.wire()),
                podSecret.render(),
                ConfigMaps.acceptedSpec(cluster, spec, listeners),
                ConfigMaps.scripts(cluster, desired, scripts),
                Services.mesh(cluster)));
        boolean volumesRemain =
                shards.stream().flatMap(shard -> shard.all().stream()).anyMatch(Member::keepsVolume);
        revisions
                .toStore(desired.revision(), volumesRemain)
                .forEach(revision -> objects.add(ConfigMaps.revision(cluster, revision, accepted)));
        boolean labelled = shards.stream()
                .flatMap(shard -> shard.all().stream())
                .allMatch(member -> member.pod().isEmpty() || member.has(Annotation.SEED));
        objects.addAll(Services.forClients(cluster, desired, labelled));
        wiring.peers().ifPresent(it -> objects.addFirst(Secrets.peers(cluster, it)));
        NetworkPolicies.of(cluster, spec.networkingOrDefault(), wiring.operatorNamespace())
                .ifPresent(objects::add);
        if (spec.podDisruptionBudget().mode() != DisruptionBudget.Mode.DISABLED) {
            shards.stream()
                    .filter(shard -> shard.index() < desired.shards()
                            || (!shard.vacant() && !shard.members().isEmpty()))
                    .forEach(shard -> objects.add(budget(
                            shard.index(),
                            outlastsEviction(shard) ? 0 : Math.max(desired.writeQuorum(), desired.replicas()))));
        }
        return objects;
    }

    // Autoscalers pass over a node whose budgets allow nothing, and so never give the taint on which Baton would act.
    private boolean outlastsEviction(Shard shard) {
        return desired.replicas() == 0
                && shard.members().size() == 1
                && ConfigMaps.delivery(scripts).reach().equals(ScriptDelivery.EVERYONE)
                && shard.members().stream()
                        .allMatch(
                                it -> it.canLinger() && !it.isOnLeavingNode() && it.isReady() && !it.isBeingRestored());
    }

    // Where a shard can spare no member this blocks a drain until Baton has added one, which is the point.
    private PodDisruptionBudget budget(int shard, int minAvailable) {
        return new PodDisruptionBudgetBuilder()
                .withMetadata(Metadata.owned(cluster, cluster.budget(shard))
                        .addToLabels(Labels.selecting(cluster, shard))
                        .build())
                .withNewSpec()
                .withMinAvailable(new IntOrString(minAvailable))
                .withNewSelector()
                .withMatchLabels(Labels.selecting(cluster, shard))
                .addNewMatchExpression()
                .withKey(Labels.RESTARTING)
                .withOperator("DoesNotExist")
                .endMatchExpression()
                .endSelector()
                .endSpec()
                .build();
    }

    /** The live object with Baton's fields as rendered. What others have added, such as a Service's type, stays. */
    public static HasMetadata corrected(HasMetadata live, HasMetadata rendered) {
        return switch (live) {
            case Secret secret ->
                secret.edit()
                        .withData(((Secret) rendered).getData())
                        .editMetadata()
                        .withOwnerReferences(owners(live, rendered))
                        .endMetadata()
                        .build();
            case ConfigMap map
            when map.getMetadata().getLabels().containsKey(Labels.REVISION) -> ConfigMaps.withPresentDefaults(map);
            case ConfigMap map ->
                map.edit().withData(((ConfigMap) rendered).getData()).build();
            case Service service ->
                service.edit()
                        .editSpec()
                        .withSelector(((Service) rendered).getSpec().getSelector())
                        .endSpec()
                        .build();
            case PodDisruptionBudget budget ->
                budget.edit()
                        .withSpec(((PodDisruptionBudget) rendered).getSpec())
                        .build();
            case NetworkPolicy policy ->
                policy.edit().withSpec(((NetworkPolicy) rendered).getSpec()).build();
            default -> throw new IllegalArgumentException("not a supporting object: " + live.getKind());
        };
    }

    private static List<OwnerReference> owners(HasMetadata live, HasMetadata rendered) {
        return Stream.concat(
                        live.getMetadata().getOwnerReferences().stream(),
                        rendered.getMetadata().getOwnerReferences().stream()
                                .filter(owner -> !live.hasOwnerReferenceFor(owner.getUid())))
                .toList();
    }
}
