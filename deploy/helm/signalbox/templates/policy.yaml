apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "signalbox.metadata" (list $ "policy") | nindent 2 }}
data:
  models.yaml: {{ toJson .Values.policy }}
