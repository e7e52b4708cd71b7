{{- $router := list $ "router" -}}
# A StatefulSet, so that a router that is replaced finds its spool of usage again.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "signalbox.metadata" $router | nindent 2 }}
spec:
  serviceName: {{ include "signalbox.serviceName" $router }}
  podManagementPolicy: Parallel
  # Load balancers must have taken up a new pod before the next is replaced.
  minReadySeconds: {{ .Values.router.drainDelaySeconds }}
  # A volume may hold usage that the ledger lacks.
  persistentVolumeClaimRetentionPolicy: {whenScaled: Retain, whenDeleted: Retain}
  volumeClaimTemplates:
    - metadata: {name: spool}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: {{ quote .Values.router.spool.size }}}
        {{- with .Values.router.spool.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
  {{- include "signalbox.workload" $router | trim | nindent 2 }}
---
# The one that callers use.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "signalbox.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "signalbox.selector" $router | nindent 4 }}
  annotations: {{ toJson .Values.router.service.annotations }}
spec:
  type: {{ .Values.router.service.type }}
  selector:
    {{- include "signalbox.selector" $router | nindent 4 }}
  ports:
    - {name: http, port: 8470, targetPort: http}
    - {name: grpc, port: 8471, targetPort: grpc, appProtocol: kubernetes.io/h2c}
