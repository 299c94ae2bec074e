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

# passes_from_submission COUNT: of a controller that starts within a second of the submission.
passes_from_submission() {
    HURRY_FROM=$(sqlite3 s.campaign/results.db 'SELECT CAST(created AS INT) + 1 FROM submission') \
        hurried "$1" s.campaign
}

# last_poll_within PASSES FOLDER_TIME: its seconds after the submission; nothing if there was none.
last_poll_within() {
    rm -rf s.campaign
    campaign submit s.yaml --once 2>/dev/null
    touch -d "$2" s.campaign/jobs/1
    passes_from_submission "$1"
    sqlite3 s.campaign/results.db 'SELECT CAST(asked - created AS INT) FROM poll, submission'
}

@test "a controller rests from its second pass until its early poll, unless folders' times count only seconds" {
    simulated_start
    simulated_spec 1 1 >s.yaml
    same 3 "$(last_poll_within 3 @1000000000.5)"
    same '' "$(last_poll_within 6 @1000000000)"
}

@test "the pass that stores a tag's last run also asks how its job ended" {
    simulated_start
    simulated_spec 1 1 >s.yaml
    campaign submit s.yaml --once
    simulated_play
    passes_from_submission 1
    same 1 "$(simulated_calls squeue)"
    same 'settled|0' "$(sqlite3 s.campaign/results.db 'SELECT state, awaits_review FROM job')"
}
