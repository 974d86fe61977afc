package dev.baton.controller.kube;

import dev.baton.controller.model.network.Certificate;
import dev.baton.controller.model.network.Outside;
import dev.baton.controller.model.network.Wire;
import java.util.Map;
import java.util.Optional;

/**
 * What a cluster's objects are to say about its network.
 *
 * @param wire what pods are given now
 * @param next what they are given after one more step
 * @param peers Baton's own certificate, if the spec needs one
 *
 * @param outside by the name of each Service that is to have an outside address
 */
public record Wiring(
        Wire wire,
        Optional<Wire> next,
        Optional<Certificate> peers,

        Map<String, Outside> outside,
        String operatorNamespace) {}
