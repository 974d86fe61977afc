{{- if .Values.crd.install }}
{{- range list "files/crd.yaml" "files/backup-crd.yaml" }}
{{- $crd := $.Files.Get . | fromYaml }}
{{- $_ := set $crd.metadata "annotations" (include "baton.keep" . | fromYaml) }}
---
# Generated, and one line long: manifests/crds/ has it in a readable form.
{{ toJson $crd }}
{{- end }}
---
{{ .Files.Get "files/deletion-protection.yaml" }}
{{- end }}
