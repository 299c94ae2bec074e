#!/usr/bin/env bats
# A lasting controller whose jobs are queued, on the simulated Slurm.

load setup
load ../simulated/simulated

@test "an idle pass makes no more metadata calls or syncs once most jobs have finished" {
    simulated_start
    # So many that their files don't fit in one read of the folder.
    simulated_spec 240 240 >s.yaml
    campaign submit s.yaml --once
    read -r calls syncs <<<"$(idle_calls s.campaign)"
    ((calls > 0 && calls < 300 && syncs > 0 && syncs <= 4))
    simulated_play 239
    campaign resume --once
    runs_are 'done' 239
    same "$calls $syncs" "$(idle_calls s.campaign)"
}

@test "a controller at rest finds a job's files long before its next poll" {
    simulated_start
    simulated_spec 1 1 | sed 's/max_jobs/poll: 1000h, &/' >s.yaml
    campaign submit s.yaml --once
    HURRY_MEMORY=$PWD/rested hurried 5000 s.campaign &
    eventually test -s rested
    simulated_play
    wait $!
    # Not with status, which would make a pass of its own.
    same 'done' "$(sqlite3 s.campaign/results.db 'SELECT state FROM runs')"
}
