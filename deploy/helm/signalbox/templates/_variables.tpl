{{/* A container's variables. Of those with one name, the last wins. It takes (list $ SERVICE). */}}
{{- define "signalbox.variables" -}}
{{- $root := first . }}
{{- $values := $root.Values }}
{{- $service := last . }}
{{- $own := index $values $service }}
{{- /* A name that ends in .svc counts as local, and SERVICE.NAMESPACE would not. */}}
{{- $ollama := printf "http://%s.%s.svc:%d" $values.ollama.service (include "signalbox.ollamaNamespace" $root) (int $values.ollama.port) }}
{{- $all := list
  (dict "name" "OLLAMA_HOST" "value" $ollama)
  (dict "name" "GOMEMLIMIT" "value" (printf "%dMiB" (div (mul $own.memoryMiB 9) 10))) }}
{{- $secrets := list "SIGNALBOX_SERVICE_SECRET" }}
{{- if ne $service "intent" }}{{ $secrets = concat $secrets (list "SIGNALBOX_DATABASE" "PGPASSWORD") }}{{ end }}
{{- if has $service (list "router" "tokens") }}{{ $secrets = append $secrets "SIGNALBOX_ADMIN_KEY" }}{{ end }}
{{- range $secrets }}
  {{- $source := dict "name" (include "signalbox.secret" $root) "key" . "optional" (eq . "PGPASSWORD") }}
  {{- $all = append $all (dict "name" . "valueFrom" (dict "secretKeyRef" $source)) }}
{{- end }}
{{- /* Server-side apply refuses a name that comes twice. */}}
{{- $last := dict }}
{{- $names := list }}
{{- range concat $all $values.env $own.env }}
  {{- $_ := set $last .name . }}
  {{- $names = append $names .name }}
{{- end }}
{{- $variables := list }}
{{- range uniq $names }}{{ $variables = append $variables (get $last .) }}{{ end }}
{{- toYaml $variables }}
{{- end }}
