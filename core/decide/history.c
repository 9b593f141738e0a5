#include "core/decide/history.h"

#include <math.h>
#include <sys/param.h>

typedef struct {
    const Replay *replay;
    History *history;
    Tallies tallies;
    Judge judge;
    Hearing hearing;
    uint32_t *standing; /* by topic: the number of the report that stands so far, or 0 */
    uint32_t prefixes_done;
} Player;

static Status weigh_moment(Task *task, Player *player, double *probabilities, bool *possible) {
    const Replay *replay = player->replay;
    Verdict verdict;
    TRY(task_poll(task));
    hearing_sum_up(&player->hearing);
    if (!(*possible = player->hearing.possible))
        return STATUS_OK;
    TRY(judge_weigh(task, &player->judge, &player->hearing, &verdict));
    for (uint32_t i = 0; i < replay->chosen_count; i++)
        probabilities[i] = verdict.posterior[replay->chosen[i]];
    return STATUS_OK;
}

static Status add_point(Task *task, Player *player, size_t report) {
    HistoryPoint point = {player->tallies.total, report};
    bool possible;
    ALLOC_RAW(task, point.probabilities, player->replay->chosen_count);
    ArenaMark mark = arena_mark(task->arena);
    TRY(weigh_moment(task, player, point.probabilities, &possible));
    arena_rewind(task->arena, mark);
    if (possible)
        PUSH(task, player->history, point);
    return STATUS_OK;
}

static size_t prefix_length(const Replay *replay, uint32_t number) {
    if (number == replay->points)
        return replay->rows;
    return (size_t)pow((double)replay->rows, (double)number / replay->points);
}

/* Plays the rows up to `end`, with a point at each prefix on the way. */
static Status play_rows(Task *task, Player *player, size_t end) {
    const Replay *replay = player->replay;
    for (; player->prefixes_done < replay->points; player->prefixes_done++) {
        size_t prefix = prefix_length(replay, player->prefixes_done + 1);
        if (prefix > end)
            break;
        if (prefix <= player->tallies.rows)
            continue;
        TRY(tallies_advance(task, &player->tallies, prefix));
        TRY(add_point(task, player, 0));
    }
    return tallies_advance(task, &player->tallies, end);
}

static Status play_report(Task *task, Player *player, size_t place) {
    const Report *reports = player->replay->log->items;
    uint32_t *standing = &player->standing[reports[place].topic];
    if (*standing)
        TRY(hearing_count(task, &player->hearing, &reports[*standing - 1], *standing - 1, -1));
    *standing = (uint32_t)place + 1;
    return hearing_count(task, &player->hearing, &reports[place], place, 1);
}

static Status player_start(Task *task, Player *player) {
    const Replay *replay = player->replay;
    size_t topics = 0;
    for (size_t i = 0; i < replay->log->count; i++)
        topics = MAX(topics, replay->log->items[i].topic + 1);
    ALLOC(task, player->standing, topics);
    TRY(hearing_of(task, &(ReportLog){0}, replay->set, 1, &player->hearing));
    if (!replay->source)
        return STATUS_OK;
    TRY(tallies_init(task, &player->tallies, *replay->source));
    return judge_attach(task, &player->judge, &player->tallies);
}

/* The place in the log from which each report that was not withdrawn gets a point. */
static size_t first_shown(const Replay *replay) {
    size_t place = replay->log->count;
    for (uint32_t shown = 0; place && shown < replay->points;)
        shown += replay->log->items[--place].status != REPORT_WITHDRAWN;
    return place;
}

static Status play(Task *task, Player *player) {
    const Replay *replay = player->replay;
    size_t first = first_shown(replay);
    TRY(player_start(task, player));
    TRY(add_point(task, player, 0));
    for (size_t i = 0; i < replay->log->count; i++) {
        const Report *report = &replay->log->items[i];
        if (report->status == REPORT_WITHDRAWN)
            continue;
        TRY(play_rows(task, player, MIN(report->rows, replay->rows)));
        TRY(play_report(task, player, i));
        if (i >= first)
            TRY(add_point(task, player, i + 1));
    }
    return play_rows(task, player, replay->rows);
}

Status history_replay(Task *task, const Replay *replay, History *history) {
    *history = (History){0};
    Player player = {replay, history, .judge = {replay->set, replay->settings}};
    Status status = play(task, &player);
    judge_clear(&player.judge);
    tallies_free(&player.tallies);
    return status;
}
