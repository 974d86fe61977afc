# Refuses to delete a ValkeyCluster that has spec.deletionProtection. Kubernetes does that by itself, with no operator.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: deletion-protection.valkey.baton.dev
  annotations: {helm.sh/resource-policy: keep, argocd.argoproj.io/sync-options: Delete=false}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [valkey.baton.dev]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [valkeyclusters]
  validations:
    - expression: "!has(oldObject.spec.deletionProtection) || !oldObject.spec.deletionProtection"
      reason: Forbidden
      messageExpression: >-
        'it has spec.deletionProtection. If you mean to delete it, first run: kubectl patch valkeycluster -n '
        + oldObject.metadata.namespace + ' ' + oldObject.metadata.name
        + ' --type merge -p \'{"spec":{"deletionProtection":false}}\''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: deletion-protection.valkey.baton.dev
  annotations: {helm.sh/resource-policy: keep, argocd.argoproj.io/sync-options: Delete=false}
spec:
  policyName: deletion-protection.valkey.baton.dev
  validationActions: [Deny]
