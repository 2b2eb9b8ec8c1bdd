# For `promtool test rules`, which .ci/run calls.
rule_files: [../../deploy/monitoring/alerts.yml]
tests:
  - name: a healthy deployment with one of two workers gone
    interval: 1m
    input_series:
      - {series: 'up{job="kp-enrich", instance="a"}', values: 1x60}
      - {series: 'up{job="kp-enrich", instance="b"}', values: 0x60}
      - {series: 'kp_redis_up{job="kp-enrich"}', values: 1x60}
      - {series: 'kp_dead_letters{job="kp-enrich"}', values: 0x60}
      - {series: 'kp_backlog_oldest_seconds{job="kp-enrich", index="news"}', values: 2x60}
      - {series: 'kp_watcher_lag_seconds{job="kp-enrich", index="news"}', values: 1x60}
      - {series: 'kp_retries_total{job="kp-enrich", index="news"}', values: 0+1x60}
      - {series: 'kp_documents_total{job="kp-enrich", index="news", outcome="enriched"}', values: 0+900x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 50m, exp_samples: []}
  - name: everything wrong
    interval: 1m
    input_series:
      - {series: 'up{job="kp-enrich"}', values: 0x60}
      - {series: 'kp_redis_up{job="kp-enrich"}', values: 0x60}
      - {series: 'kp_dead_letters{job="kp-enrich"}', values: 3x60}
      - {series: 'kp_parked_documents{job="kp-enrich", index="news"}', values: 40x60}
      - {series: 'kp_backlog_oldest_seconds{job="kp-enrich", index="news"}', values: 0+60x60}
      - {series: 'kp_watcher_lag_seconds{job="kp-enrich", index="news"}', values: 0+60x60}
      - {series: 'kp_retries_total{job="kp-enrich", index="news"}', values: 0+500x60}
      - {series: 'kp_documents_total{job="kp-enrich", index="news", outcome="enriched"}', values: 7x60}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 50m, exp_samples: [{value: 7}]}
