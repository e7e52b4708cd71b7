{{- /* Routers balance calls themselves. Through a cluster IP, each would keep to one replica. */}}
{{- range list "router" "intent" "scorer" "tokens" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "signalbox.metadata" (list $ .) | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "signalbox.selector" (list $ .) | nindent 4 }}
  ports:
    - {name: http, port: 8470, targetPort: http}
    - {name: grpc, port: 8471, targetPort: grpc}
{{- end }}
