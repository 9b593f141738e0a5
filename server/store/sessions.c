#include "server/store/sessions.h"

#include "core/base/packing.h"

static Value db_size(uint64_t size) {
    return db_int((int64_t)size);
}

static Status insert_losses(Task *task, Db *db, int64_t key, const Settings *settings) {
    size_t side = settings->matrix_side;
    Text row = {0};
    for (size_t truth = 0; truth < side; truth++, row.count = 0) {
        for (size_t chosen = 0; chosen < side; chosen++)
            TRY(pack_double(task, &row, settings->loss.matrix[truth * side + chosen]));
        TRY(db_run(task, db, "INSERT INTO session_losses VALUES (?, ?, ?)",
                   ARGS(db_int(key), db_size(truth), db_blob(text_bytes(&row)))));
    }
    return STATUS_OK;
}

static Status insert_lists(Task *task, Db *db, int64_t key, const SessionPlan *plan) {
    for (size_t i = 0; i < plan->settings.pair_costs.count; i++) {
        const PairCost *listed = &plan->settings.pair_costs.items[i];
        TRY(db_run(task, db, "INSERT INTO session_costs VALUES (?, ?, ?, ?, ?)",
                   ARGS(db_int(key), db_size(i), db_text(listed->between[0]),
                        db_text(listed->between[1]), db_real(listed->cost))));
    }
    for (size_t i = 0; i < plan->recipe.rules.count; i++) {
        const Rule *rule = &plan->recipe.rules.items[i];
        TRY(db_run(task, db, "INSERT INTO session_rules VALUES (?, ?, ?, ?, ?, ?)",
                   ARGS(db_int(key), db_size(i), db_int(rule->kind), db_text(rule->first),
                        db_text(rule->second), db_int(rule->tier))));
    }
    return insert_losses(task, db, key, &plan->settings);
}

Status session_insert(Task *task, Db *db, int64_t key, const SessionPlan *plan,
                      const SessionProgress *progress) {
    const Settings *settings = &plan->settings;
    TRY(db_run(task, db,
               "INSERT INTO sessions (resource, dataset, candidate_set, first_version, score, ess,"
               " walks, cost, loss, matrix_side, reliability, sources, ranked, seed, count,"
               " max_parents) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               ARGS(db_int(key), db_text(plan->dataset), db_text(plan->candidate_set),
                    db_size(progress->first_version), db_text(settings->score.rule->name),
                    db_real(settings->score.ess), db_int(settings->walks), db_real(settings->cost),
                    db_int(settings->loss.kind), db_int(settings->matrix_side),
                    db_real(settings->reliability), db_int(settings->sources),
                    db_int(settings->order == ORDER_RANKED), db_size(settings->seed),
                    db_int(plan->recipe.count), db_int(plan->recipe.max_parents))));
    TRY(session_update(task, db, key, progress));
    return insert_lists(task, db, key, plan);
}

static Status select_losses(Task *task, Db *db, int64_t key, Settings *settings) {
    size_t side = settings->matrix_side;
    double *matrix;
    ALLOC(task, matrix, side * side);
    settings->loss.matrix = matrix;
    Rows rows =
        db_query(task, db, "SELECT losses FROM session_losses WHERE session = ? ORDER BY truth",
                 ARGS(db_int(key)));
    for (size_t truth = 0; rows_next(&rows); truth++) {
        Unpacker row = {0};
        TRY(rows_bytes(&rows, 0, &row.rest));
        for (size_t chosen = 0; truth < side && chosen < side; chosen++)
            matrix[truth * side + chosen] = unpack_double(&row);
        if (row.damaged || row.rest.size)
            return FAIL(task, STORAGE, "The session's stored decision costs are damaged.");
    }
    return rows.status;
}

static Status select_costs(Task *task, Db *db, int64_t key, Settings *settings) {
    Rows rows = db_query(
        task, db, "SELECT first, second, cost FROM session_costs WHERE session = ? ORDER BY number",
        ARGS(db_int(key)));
    while (rows_next(&rows)) {
        PairCost listed = {.cost = rows_real(&rows, 2)};
        TRY(rows_text(&rows, 0, &listed.between[0]));
        TRY(rows_text(&rows, 1, &listed.between[1]));
        PUSH(task, &settings->pair_costs, listed);
    }
    return rows.status;
}

static Status select_rules(Task *task, Db *db, int64_t key, Recipe *recipe) {
    Rows rows = db_query(
        task, db,
        "SELECT kind, first, second, tier FROM session_rules WHERE session = ? ORDER BY number",
        ARGS(db_int(key)));
    while (rows_next(&rows)) {
        Rule rule = {(RuleKind)rows_int(&rows, 0), .tier = (uint32_t)rows_int(&rows, 3)};
        TRY(rows_text(&rows, 1, &rule.first));
        TRY(rows_text(&rows, 2, &rule.second));
        PUSH(task, &recipe->rules, rule);
    }
    return rows.status;
}

static Status read_plan(Task *task, const Rows *rows, SessionPlan *plan) {
    const char *score;
    *plan = (SessionPlan){
        .settings = {.score.ess = rows_real(rows, 3),
                     .walks = rows_int(rows, 4),
                     .cost = rows_real(rows, 5),
                     .loss.kind = (LossKind)rows_int(rows, 6),
                     .matrix_side = (uint32_t)rows_int(rows, 7),
                     .reliability = rows_real(rows, 8),
                     .sources = (uint32_t)rows_int(rows, 9),
                     .order = rows_int(rows, 10) ? ORDER_RANKED : ORDER_BEST,
                     .seed = (uint64_t)rows_int(rows, 11)},
        .recipe = {(uint32_t)rows_int(rows, 12), (uint32_t)rows_int(rows, 13)},
    };
    TRY(rows_text(rows, 0, &plan->dataset));
    TRY(rows_text(rows, 1, &plan->candidate_set));
    TRY(rows_text(rows, 2, &score));
    return score_rule_find(task, score, &plan->settings.score.rule);
}

static Status fail_deleted(Task *task) {
    return FAIL(task, NOT_FOUND, "The session has been deleted.");
}

Status session_select(Task *task, Db *db, int64_t key, bool whole, SessionPlan *plan,
                      SessionProgress *progress) {
    Rows rows = db_query(task, db,
                         "SELECT dataset, candidate_set, score, ess, walks, cost, loss,"
                         " matrix_side, reliability, sources, ranked, seed, count, max_parents,"
                         " first_version, changes, renewals, checked_rows, checked_reports"
                         " FROM sessions WHERE resource = ?",
                         ARGS(db_int(key)));
    if (!rows_next(&rows))
        return rows.status != STATUS_OK ? rows.status : fail_deleted(task);
    TRY(read_plan(task, &rows, plan));
    *progress = (SessionProgress){(uint64_t)rows_int(&rows, 14),
                                  (uint64_t)rows_int(&rows, 15),
                                  (uint32_t)rows_int(&rows, 16),
                                  {(size_t)rows_int(&rows, 17), (size_t)rows_int(&rows, 18)}};
    if (!whole)
        return STATUS_OK;
    TRY(select_losses(task, db, key, &plan->settings));
    TRY(select_costs(task, db, key, &plan->settings));
    return select_rules(task, db, key, &plan->recipe);
}

Status session_update(Task *task, Db *db, int64_t key, const SessionProgress *progress) {
    TRY(db_run(task, db,
               "UPDATE sessions SET changes = ?, renewals = ?, checked_rows = ?,"
               " checked_reports = ? WHERE resource = ?",
               ARGS(db_size(progress->changes), db_int(progress->renewals),
                    db_size(progress->checked.rows), db_size(progress->checked.reports),
                    db_int(key))));
    return db_changes(db) ? STATUS_OK : fail_deleted(task);
}

Status session_update_challenger(Task *task, Db *db, int64_t key, Bytes packed) {
    return db_run(task, db, "UPDATE sessions SET challenger = ? WHERE resource = ?",
                  ARGS(packed.size ? db_blob(packed) : db_null(), db_int(key)));
}

Status session_select_challenger(Task *task, Db *db, int64_t key, Bytes *packed) {
    *packed = (Bytes){0};
    Rows rows = db_query(
        task, db, "SELECT challenger FROM sessions WHERE resource = ? AND challenger NOTNULL",
        ARGS(db_int(key)));
    if (!rows_next(&rows))
        return rows.status;
    TRY(rows_bytes(&rows, 0, packed));
    return string_copy(task, *packed, &packed->data);
}
