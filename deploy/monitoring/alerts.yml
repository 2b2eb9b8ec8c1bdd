# Every worker reports the totals of all, so these take the max over workers and never the sum.
# Give each deployment a job of its own, whose name holds "kp-enrich".
groups:
  - name: kp-enrich
    rules:
      - alert: KpEnrichNoWorkers
        expr: max by (job) (up{job=~".*kp-enrich.*"}) == 0 or absent(up{job=~".*kp-enrich.*"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No kp-enrich worker answers, so new documents get no keyphrases.
          description: Start the workers. They catch up by themselves.
      - alert: KpEnrichRedisDown
        expr: min by (job) (kp_redis_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A kp-enrich worker cannot read Redis.
          description: "`kp-enrich status` names the cause."
      - alert: KpEnrichBacklogOld
        expr: max by (job, index) (kp_backlog_oldest_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Documents of {{ $labels.index }} wait over five minutes for keyphrases.
          description: Add workers, unless `kp-enrich status` shows retries.
      - alert: KpEnrichWatcherBehind
        expr: max by (job, index) (kp_watcher_lag_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Writes to {{ $labels.index }} go unnoticed for over five minutes.
          description: "`kp-enrich status` names the cause."
      - alert: KpEnrichOnlyRetrying
        expr: >
          max by (job, index) (rate(kp_retries_total[5m])) > 0
          unless max by (job, index) (rate(kp_documents_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: All work on {{ $labels.index }} is being retried.
          description: The cluster is down or overloaded. No document is dropped.
      - alert: KpEnrichParked
        expr: max by (job, index) (kp_parked_documents) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Documents of {{ $labels.index }} wait for a block to be lifted.
          description: "`kp-enrich status` names the index and its block."
      - alert: KpEnrichDeadLetters
        expr: max by (job) (kp_dead_letters) > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} documents or queue entries were set aside."
          description: "`kp-enrich failed` lists the reasons, and can replay or clear them."
