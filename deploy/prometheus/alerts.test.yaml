# promtool test rules deploy/prometheus/alerts.test.yaml. Each alert fires once, beside a case that must stay quiet.
rule_files: [alerts.yaml]
tests:
  - name: a process is gone, and another has lost NATS
    interval: 1m
    input_series:
      - {series: 'up{job="umpire", instance="fine"}', values: 1x10}
      - {series: 'umpire_queue_depth{instance="fine", shard="0"}', values: 0x10}
      - {series: 'up{job="umpire", instance="gone"}', values: 1 0x9}
      - {series: 'up{job="umpire", instance="cut-off"}', values: 1x10}
      - {series: 'umpire_queue_depth{instance="cut-off", shard="0"}', values: 0 0 stale}
    alert_rule_test:
      - {eval_time: 2m, alertname: UmpireProcessDown, exp_alerts: []}
      - eval_time: 4m
        alertname: UmpireProcessDown
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, instance: gone}
            exp_annotations: {summary: A process can't be scraped}
      - eval_time: 4m
        alertname: UmpireNatsUnreachable
        exp_alerts:
          - exp_labels: {severity: critical, job: umpire, instance: cut-off}
            exp_annotations: {summary: cut-off gets no answer from JetStream}

  - name: shard 0 has moved, shard 1 has stopped, and shard 2 has no owner
    interval: 1m
    input_series:
      - {series: 'umpire_shard_up{instance="old", shard="0"}', values: 0x10}
      - {series: 'umpire_shard_up{instance="new", shard="0"}', values: 1x10}
      - {series: 'umpire_shard_up{instance="old", shard="1"}', values: 0x10}
      - {series: 'umpire_queue_depth{instance="new", shard="0"}', values: 0x10}
      - {series: 'umpire_queue_depth{instance="new", shard="2"}', values: 0+5x10}
      - {series: 'umpire_queue_age_seconds{instance="new", shard="0"}', values: 2x10}
      - {series: 'umpire_queue_age_seconds{instance="new", shard="2"}', values: 0+60x10}
    alert_rule_test:
      - eval_time: 6m
        alertname: UmpireShardDown
        exp_alerts:
          - exp_labels: {severity: critical, shard: "1"}
            exp_annotations: {summary: No process is serving shard 1}
          - exp_labels: {severity: critical, shard: "2"}
            exp_annotations: {summary: No process is serving shard 2}
      - eval_time: 6m
        alertname: UmpireOwnerDeposed
        exp_alerts:
          - exp_labels: {severity: warning, instance: old, shard: "0"}
            exp_annotations: {summary: "old has lost shard 0, and would take it back if restarted"}
      - eval_time: 6m
        alertname: UmpireReplaysWaiting
        exp_alerts:
          - exp_labels: {severity: critical, shard: "2"}
            exp_annotations: {summary: A replay for shard 2 has waited over a minute}

  - name: 503s begin after ten minutes, and other refusals don't count
    interval: 1m
    input_series:
      - {series: 'umpire_request_seconds_count{route="start"}', values: 0+1000x25}
      - {series: 'umpire_request_seconds_count{route="healthz"}', values: 0+9000x25}
      - {series: 'umpire_refusals_total{code="no_energy"}', values: 0+500x25}
      - {series: 'umpire_refusals_total{code="unavailable"}', values: 0x10 100+100x14}
    alert_rule_test:
      - {eval_time: 10m, alertname: UmpireRefusingRequests, exp_alerts: []}
      - eval_time: 22m
        alertname: UmpireRefusingRequests
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Over 5% of requests get a 503}

  - name: one owner is slow, and records a message
    interval: 1m
    input_series:
      - {series: 'umpire_commit_seconds_bucket{instance="quick", le="0.256"}', values: 0+100x20}
      - {series: 'umpire_commit_seconds_bucket{instance="quick", le="+Inf"}', values: 0+100x20}
      - {series: 'umpire_commit_seconds_bucket{instance="slow", le="0.256"}', values: 0+90x20}
      - {series: 'umpire_commit_seconds_bucket{instance="slow", le="1.024"}', values: 0+100x20}
      - {series: 'umpire_commit_seconds_bucket{instance="slow", le="+Inf"}', values: 0+100x20}
      - {series: 'umpire_undecodable_total{instance="quick"}', values: 3x20}
      - {series: 'umpire_undecodable_total{instance="slow"}', values: 0x10 1x9}
    alert_rule_test:
      - eval_time: 15m
        alertname: UmpireSlowCommits
        exp_alerts:
          - exp_labels: {severity: warning, instance: slow}
            exp_annotations: {summary: Over 1% of commits on slow take more than half a second}
      - eval_time: 15m
        alertname: UmpireUndecodableMessages
        exp_alerts:
          - exp_labels: {severity: warning, instance: slow}
            exp_annotations: {summary: slow recorded a queued message that can't be settled}

  - name: Tiles has its first fault, Comets another, and Dice none lately
    interval: 1m
    input_series:
      - {series: 'umpire_rules_faults_total{game="tiles"}', values: _x18 1x2}
      - {series: 'umpire_rules_faults_total{game="comets"}', values: 1x17 2x2}
      - {series: 'umpire_rules_faults_total{game="dice"}', values: 5x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: UmpireRulesFaults
        exp_alerts:
          - exp_labels: {severity: warning, game: tiles}
            exp_annotations: {summary: The module of tiles has failed}
          - exp_labels: {severity: warning, game: comets}
            exp_annotations: {summary: The module of comets has failed}

  - name: The background check finds damage, and no compaction fails
    interval: 1m
    input_series:
      - series: umpire_storage_faults_total{instance="a", in="check"}
        values: 0x10 1x10
      - series: umpire_storage_faults_total{instance="a", in="compaction"}
        values: 0x20
    alert_rule_test:
      - eval_time: 20m
        alertname: UmpireStorageFaults
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, in: check}
            exp_annotations: {summary: "a met damage, or an archive that is down, in its check"}

  - name: Rhythm has many mismatches, Bubble has few, and Wind has too few replays to tell
    interval: 1m
    input_series:
      - {series: 'umpire_verdicts_total{game="rhythm", reason="none"}', values: 0+90x40}
      - {series: 'umpire_verdicts_total{game="rhythm", reason="score_mismatch"}', values: 0+10x40}
      - {series: 'umpire_verdicts_total{game="bubble", reason="none"}', values: 0+99x40}
      - {series: 'umpire_verdicts_total{game="bubble", reason="score_mismatch"}', values: 0+1x40}
      - {series: 'umpire_verdicts_total{game="wind", reason="score_mismatch"}', values: 0+1x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: UmpireManyMismatches
        exp_alerts:
          - exp_labels: {severity: warning, game: rhythm}
            exp_annotations: {summary: Over 5% of rhythm replays claim another score than the rules give}

  - name: a clock is slow, a follower is behind, and the account's store is filling up
    interval: 1m
    input_series:
      - {series: 'umpire_clock_skew_seconds{instance="slow"}', values: -15x20}
      - {series: 'umpire_clock_skew_seconds{instance="fine"}', values: 0.3x20}
      - {series: 'umpire_shard_following{instance="slow", shard="0"}', values: 1x20}
      - {series: 'umpire_shard_following{instance="fine", shard="1"}', values: 0x20}
      - {series: 'umpire_nats_fill_ratio{instance="fine", of="account"}', values: 0.8x20}
      - {series: 'umpire_nats_fill_ratio{instance="fine", of="events"}', values: 0.5x20}
    alert_rule_test:
      - eval_time: 16m
        alertname: UmpireClockOff
        exp_alerts:
          - exp_labels: {severity: critical, instance: slow}
            exp_annotations: {summary: The clock of slow differs from that of NATS}
      - eval_time: 16m
        alertname: UmpireFollowerBehind
        exp_alerts:
          - exp_labels: {severity: warning, instance: fine, shard: "1"}
            exp_annotations: {summary: fine couldn't take over shard 1}
      - eval_time: 16m
        alertname: UmpireNatsFillingUp
        exp_alerts:
          - exp_labels: {severity: critical, of: account}
            exp_annotations: {summary: NATS has used over 75% of the limit on its account}
