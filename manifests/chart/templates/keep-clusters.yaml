{{- if .Values.crd.install }}
{{- /* The install file's policy can be left half deleted, and Helm would wait for ever for one of the same name. */}}
{{- $name := .Values.standalone | default false | ternary .Release.Name (printf "%s-keep-crds" .Release.Name) }}
# Deleting the CRD would delete every cluster, and deleting the install file's namespace any that are in it. This policy
# refuses that. Its finalizer keeps it in force when `kubectl delete -f` names it too. docs/install.md says how to lift it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  annotations: {{- include "baton.keep" . | nindent 4 }}
  {{- if .Values.standalone }}
  finalizers: [valkey.baton.dev/keep-clusters]
  {{- end }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [customresourcedefinitions]
        resourceNames: [valkeyclusters.valkey.baton.dev, valkeybackups.valkey.baton.dev]
      {{- if .Values.standalone }}
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [namespaces]
        resourceNames: [{{ .Release.Namespace }}]
      {{- end }}
  validations:
    - expression: "false"
      reason: Forbidden
      message: >-
        this could delete ValkeyClusters or ValkeyBackups, so uninstalling Baton leaves it. If you mean to, first run: kubectl patch
        validatingadmissionpolicy/{{ $name }} validatingadmissionpolicybinding/{{ $name }}
        --type merge -p '{"metadata":{"finalizers":null}}' and delete those two
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  annotations: {{- include "baton.keep" . | nindent 4 }}
  {{- if .Values.standalone }}
  finalizers: [valkey.baton.dev/keep-clusters]
  {{- end }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
