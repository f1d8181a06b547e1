# For one ledger whose processes are all scraped as the job `umpire`. docs/operations.md says what to do about each.
groups:
  - name: umpire
    rules:
      - alert: UmpireProcessDown
        expr: up{job="umpire"} == 0 or absent(up{job="umpire"})
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A process can't be scraped

      # Every process reports every shard's queue, so a shard whose owner has vanished is still known.
      - alert: UmpireShardDown
        expr: >-
          group by (shard) (umpire_shard_up or umpire_queue_depth)
          unless on (shard) umpire_shard_up == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No process is serving shard {{ $labels.shard }}

      - alert: UmpireOwnerDeposed
        expr: umpire_shard_up == 0 and on (shard) umpire_shard_up == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has lost shard {{ $labels.shard }}, and would take it back if restarted"

      # A process leaves the queue's figures out when no server answers. A lost quorum shows as UmpireShardDown.
      - alert: UmpireNatsUnreachable
        expr: up{job="umpire"} == 1 unless on (instance) umpire_queue_depth
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gets no answer from JetStream"

      - alert: UmpireFollowerBehind
        expr: umpire_shard_following == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} couldn't take over shard {{ $labels.shard }}"

      - alert: UmpireClockOff
        expr: abs(umpire_clock_skew_seconds) > 2
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The clock of {{ $labels.instance }} differs from that of NATS

      - alert: UmpireNatsFillingUp
        expr: max by (of) (umpire_nats_fill_ratio) > 0.75
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: NATS has used over 75% of the limit on its {{ $labels.of }}

      - alert: UmpireReplaysWaiting
        expr: max by (shard) (umpire_queue_age_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A replay for shard {{ $labels.shard }} has waited over a minute

      - alert: UmpireRefusingRequests
        expr: >-
          sum(rate(umpire_refusals_total{code="unavailable"}[5m]))
          / sum(rate(umpire_request_seconds_count{route!~"healthz|readyz|metrics"}[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of requests get a 503

      - alert: UmpireSlowCommits
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(umpire_commit_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of commits on {{ $labels.instance }} take more than half a second

      - alert: UmpireUndecodableMessages
        expr: increase(umpire_undecodable_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} recorded a queued message that can't be settled"

      - alert: UmpireStorageFaults
        expr: sum by (instance, in) (increase(umpire_storage_faults_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} met damage, or an archive that is down, in its {{ $labels.in }}"

      # A game's series begins at its first fault, which `increase` alone would miss.
      - alert: UmpireRulesFaults
        expr: >-
          sum by (game) (
            increase(umpire_rules_faults_total[15m]) > 0
            or (umpire_rules_faults_total unless umpire_rules_faults_total offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: The module of {{ $labels.game }} has failed

      # So many mismatches are more often a client build that disagrees with the rules than cheating.
      - alert: UmpireManyMismatches
        expr: >-
          sum by (game) (increase(umpire_verdicts_total{reason="score_mismatch"}[15m]))
          / (sum by (game) (increase(umpire_verdicts_total[15m])) >= 100) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of {{ $labels.game }} replays claim another score than the rules give
