apiVersion: 1
providers:
  - {name: Signalbox, type: file, options: {path: /etc/grafana/dashboards}}
