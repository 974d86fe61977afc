{{- if .Values.standalone }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace }}
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Deleting the CRD would delete every cluster. This comes after it in the file, so it still stands when
# `kubectl delete -f` gets there. It has no label, so uninstalling by label leaves it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: {{ .Release.Name }}}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [customresourcedefinitions]
        resourceNames: [valkeyclusters.valkey.baton.dev]
  validations:
    - expression: "false"
      message: this would delete every ValkeyCluster; if you mean that, delete this policy first
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: {{ .Release.Name }}}
spec:
  policyName: {{ .Release.Name }}
  validationActions: [Deny]
{{- end }}
