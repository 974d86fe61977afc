package dev.baton.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/** One backup of a cluster. */
@Group("valkey.baton.dev")
@Version("v1alpha1")
@ShortNames("vkb")
@JsonClassDescription("One backup of a ValkeyCluster. Deleting it deletes no stored file.")
@AdditionalPrinterColumn(name = "Cluster", jsonPath = ".spec.cluster")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Size", jsonPath = ".status.size")
@AdditionalPrinterColumn(name = "Keys", jsonPath = ".status.keys", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.conditions[?(@.type=='Ready')].message", priority = 1)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
public final class ValkeyBackup extends CustomResource<ValkeyBackup.Spec, ValkeyBackupStatus> implements Namespaced {

    /** What is backed up. */
    @ValidationRule(value = "self == oldSelf", message = "a backup cannot be changed: create another")
    public record Spec(
            @JsonPropertyDescription("A ValkeyCluster in this namespace that has spec.backup.")
            @Required
            @Size(max = 253)
            String cluster) {}

    @Override
    @Required
    @JsonPropertyDescription("What to back up.")
    public Spec getSpec() {
        return super.getSpec();
    }

    @Override
    @Default("{\"observedGeneration\": -1, \"phase\": \"Waiting\"}")
    @JsonPropertyDescription("How far the backup has come.")
    public ValkeyBackupStatus getStatus() {
        return super.getStatus();
    }
}
