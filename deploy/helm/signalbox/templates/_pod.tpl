{{/* What a Deployment and the StatefulSet have in common. It takes (list $ SERVICE). */}}
{{- define "signalbox.workload" -}}
{{- $root := first . }}
{{- $values := $root.Values }}
{{- $service := last . }}
{{- $own := index $values $service }}
{{- $router := eq $service "router" }}
{{- $delay := int (ternary $values.router.drainDelaySeconds (add $values.dnsCacheSeconds 5) $router) }}
{{- if not $own.autoscaling.enabled }}
replicas: {{ $own.replicas }}
{{- end }}
selector:
  matchLabels:
    {{- include "signalbox.selector" . | nindent 4 }}
template:
  metadata:
    labels:
      {{- include "signalbox.selector" . | nindent 6 }}
    annotations:
      {{- $scrape := dict "prometheus.io/scrape" "true" "prometheus.io/port" "8470" }}
      {{- mergeOverwrite $scrape $values.podAnnotations | toYaml | nindent 6 }}
  spec:
    automountServiceAccountToken: false
    # They would add SIGNALBOX_* variables of their own.
    enableServiceLinks: false
    # After the drain, the program flushes its usage and telemetry.
    terminationGracePeriodSeconds: {{ add $delay $own.drainSeconds 15 }}
    securityContext:
      runAsNonRoot: true
      runAsUser: 65532
      runAsGroup: 65532
      fsGroup: 65532
      fsGroupChangePolicy: OnRootMismatch
      seccompProfile: {type: RuntimeDefault}
    imagePullSecrets: {{ toJson $values.image.pullSecrets }}
    nodeSelector: {{ toJson $values.nodeSelector }}
    tolerations: {{ toJson $values.tolerations }}
    topologySpreadConstraints:
      {{- range $key := list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
      - topologyKey: {{ $key }}
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            {{- include "signalbox.selector" $ | nindent 12 }}
      {{- end }}
    containers:
      - name: {{ $service }}
        image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default $root.Chart.AppVersion) | quote }}
        imagePullPolicy: {{ $values.image.pullPolicy }}
        command: [signalbox-{{ $service }}]
        args:
          - --config=/etc/signalbox/models.yaml
          - --http=:8470
          - --grpc=:8471
          - --max-memory={{ div $own.memoryMiB 2 }}
          - --drain-time={{ $own.drainSeconds }}s
          {{- if $router }}
          - --drain-delay={{ $delay }}s
          - --data=/data
          {{- range list "intent" "scorer" "tokens" }}
          - --{{ . }}={{ include "signalbox.serviceName" (list $root .) }}:8471
          {{- end }}
          {{- end }}
        {{- if $router }}
        envFrom:
          - secretRef: {name: {{ include "signalbox.secret" $root | quote }}}
        {{- else }}
        # Routers pass over a replica from the moment of its SIGTERM, so that has to wait.
        lifecycle:
          preStop:
            sleep: {seconds: {{ $delay }}}
        {{- end }}
        env:
          {{- include "signalbox.variables" . | nindent 10 }}
        ports:
          - {name: http, containerPort: 8470}
          - {name: grpc, containerPort: 8471}
        # A program migrates the database before it listens.
        startupProbe:
          httpGet: {path: /healthz, port: http}
          periodSeconds: 2
          failureThreshold: 150
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 3
          timeoutSeconds: 3
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
          failureThreshold: 6
        resources:
          requests: {cpu: {{ quote $own.cpu }}, memory: {{ div $own.memoryMiB 2 }}Mi}
          limits: {memory: {{ int $own.memoryMiB }}Mi}
        securityContext:
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
        volumeMounts:
          # With a subPath, the file would never change.
          - {name: policy, mountPath: /etc/signalbox, readOnly: true}
          {{- if $router }}
          - {name: spool, mountPath: /data}
          {{- end }}
          {{- range $values.volumeMounts }}
          - {{ toJson . }}
          {{- end }}
    volumes:
      - name: policy
        configMap: {name: {{ include "signalbox.serviceName" (list $root "policy") }}}
      {{- range $values.volumes }}
      - {{ toJson . }}
      {{- end }}
{{- end }}
