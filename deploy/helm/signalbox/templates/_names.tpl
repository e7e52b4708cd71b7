{{/* Short enough for the labels that a StatefulSet derives from its name. */}}
{{- define "signalbox.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- if not (hasPrefix "signalbox" $name) }}{{ $name = print "signalbox-" $name }}{{ end -}}
{{- if gt (len $name) 45 }}{{ $name = print (trunc 38 $name) "-" (sha256sum $name | trunc 6) }}{{ end -}}
{{- $name -}}
{{- end }}

{{- define "signalbox.secret" -}}
{{ .Values.secretName | default (include "signalbox.name" .) }}
{{- end }}

{{- define "signalbox.ollamaNamespace" -}}
{{ .Values.ollama.namespace | default .Release.Namespace }}
{{- end }}

{{/* The templates below take (list $ SERVICE). */}}

{{- define "signalbox.serviceName" -}}
{{ include "signalbox.name" (first .) }}-{{ last . }}
{{- end }}

{{- define "signalbox.selector" -}}
app.kubernetes.io/name: signalbox
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "signalbox.metadata" -}}
name: {{ include "signalbox.serviceName" . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "signalbox.selector" . | nindent 2 }}
{{- end }}
