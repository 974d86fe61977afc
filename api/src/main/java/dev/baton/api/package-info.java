/**
 * The {@code ValkeyCluster} resource. The CRD is generated from these types.
 *
 * <p>A field with a default in the CRD is never null in a resource read from the API server.
 */
@NullMarked
package dev.baton.api;

import org.jspecify.annotations.NullMarked;
