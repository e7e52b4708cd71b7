global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

# A service's name has an address for each running replica.
scrape_configs:
  - job_name: signalbox
    dns_sd_configs:
      - {names: [router, intent, scorer, tokens], type: A, port: 8470}
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: job, replacement: signalbox-$1}
