package dev.baton.controller.simulator;

import dev.baton.controller.model.desired.Revision;
import dev.baton.controller.model.member.Annotation;
import dev.baton.controller.model.member.ServerStart;
import dev.baton.controller.model.member.Sizing;
import java.util.Optional;

/** Changes to a pod that stays: the operator's calls, and what the start script and the kubelet make of them. */
final class InPlace {
    private static final long NEXT_START = 10_000;

    private final World world;

    InPlace(World world) {
        this.world = world;
    }

    void shutDown(Valkey valkey) {
        if (world.stormy && world.chance(0.1)) {
            world.event("valkey", valkey + " fails to save, and runs on");
            return;
        }
        valkey.stopsInPlace = true;
        valkey.frozen = true;
        valkey.savesUntil = world.now + world.disks.duration();
    }

    void start(Pod pod, Revision revision, int number) {
        boolean newImage = !pod.start().image().equals(revision.image());
        moveTo(pod, revision.id());
        pod.annotate(Annotation.START.to(new ServerStart(number, revision.image())));
        if (newImage) {
            // The stop script comes first, and lets a primary hand over.
            pod.swapsImage = true;
            pod.trouble = Optional.empty();
        }
    }

    void moveTo(Pod pod, String revisionId) {
        pod.revisionId = revisionId;
        pod.revision = world.kube.revisions.getOrDefault(revisionId, pod.revision);
    }

    void resize(Pod pod, Revision revision) {
        boolean fits = !Spec.isLarge(revision) && !(world.stormy && world.chance(0.2));
        pod.sizing = new Sizing.UnderWay();
        int request = ++pod.resizes;
        world.after(world.between(0, 2000), () -> {
            if (request == pod.resizes) {
                pod.sizing = fits ? new Sizing.InForce() : new Sizing.Blocked("Deferred");
            }
        });
    }

    void tick(Pod pod) {
        Valkey valkey = pod.valkey;
        if (valkey != null && valkey.stopsInPlace && world.now >= valkey.savesUntil) {
            valkey.save(true);
            world.running.remove(valkey);
            pod.valkey = null;
            pod.awaitsStartUntil = world.now + NEXT_START;
            world.event("valkey", valkey + " has saved and stopped");
        }
        boolean listens = pod.valkey != null && pod.valkey.listening;
        if (pod.startFile != pod.start().number()
                && !pod.isTerminating()
                && (pod.swapsImage ? !listens : world.chance(0.6))) {
            pod.startFile = pod.start().number();
            pod.shown = pod.revision;
            pod.settingsFile = world.kube.settings.getOrDefault(pod.revisionId, pod.settingsFile);
            pod.awaitsStartUntil = 0;
            if (pod.swapsImage) {
                world.running.remove(pod.valkey);
                pod.valkey = null;
                pod.swapsImage = false;
                pod.startsAt = world.now + world.between(0, 1000);
            }
        }
    }
}
