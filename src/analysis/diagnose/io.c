// A function spends much of the run on files.
#include "analysis/diagnose/diagnosis.h"
#include "analysis/files/file_costs.h"
#include "analysis/parallel/budget.h"

#define LEAST_SECONDS 0.1
// Shares of the wall time. Every program has to read its input and write its result, so it takes
// more to raise an alarm where the way in which it does so shows no fault.
#define NOTABLE_IF_WASTEFUL 0.1
#define NOTABLE_OTHERWISE 0.25
#define NOTABLE_IF_SPREAD 0.4 // over functions of which none is notable

enum {
    BLOCK = 4096,        // what the C library buffers
    EFFICIENT = 1 << 16, // from here on, the cost of a call is small beside that of its data
};

struct verdict {
    const char *deed; // follows the function's name
    const char *advice;
    bool wasteful;
};

static const char *file_in_words(struct inquiry *inquiry, const struct file_cost *cost) {
    if (!cost->path)
        return "files";
    return listing_text(inquiry->texts, "%s%s", cost->files > 1 ? "the files " : "",
                        *text_base_name(cost->path) ? text_base_name(cost->path) : cost->path);
}

// "makes 64-byte synchronous writes to diag.log"
static const char *requests_in_words(struct inquiry *inquiry, const struct file_cost *cost,
                                     const char *manner) {
    double size = cost->request_size;
    const char *sized = isnan(size)    ? ""
                        : size < BLOCK ? listing_text(inquiry->texts, "%.0f-byte ", size)
                                       : listing_text(inquiry->texts, "%s ", in_bytes(size).text);
    return listing_text(inquiry->texts, "makes %s%s%s %s", sized, manner,
                        cost->operation == OPERATION_READ ? "reads from" : "writes to",
                        file_in_words(inquiry, cost));
}

static const char *cure_for_volume(const struct file_cost *cost) {
    if (cost->operation == OPERATION_READ)
        return "Read less, keep what is read again in memory, or use a faster file system.";
    return cost->on_one_rank ? "Write less or less often, or let every rank write its own part."
                             : "Write less or less often, or use a faster file system.";
}

static struct verdict judge_mpi_transfers(struct inquiry *inquiry, const struct file_cost *cost) {
    bool small = cost->request_size < EFFICIENT, alone = cost->way == WAY_INDEPENDENT;
    bool scattered = !small && cost->system_size < BLOCK;
    const char *deed =
        requests_in_words(inquiry, cost, alone ? "independent MPI-IO " : "collective MPI-IO ");
    if (scattered)
        deed = listing_text(inquiry->texts, "%s, which MPI splits into pieces of %s", deed,
                            in_bytes(cost->system_size).text);
    if (!small && !scattered)
        return (struct verdict){deed, cure_for_volume(cost), false};
    if (alone && !cost->on_one_rank && inquiry->profile->ranks.count > 1)
        return (struct verdict){deed,
                                "Buffer them into one contiguous block for each rank, or use "
                                "collective transfers (in HDF5, by H5Pset_dxpl_mpio).",
                                true};
    return (struct verdict){deed,
                            scattered ? "Give each rank one contiguous block of the file."
                                      : "Buffer them, and move more in each call.",
                            true};
}

static struct verdict judge_transfers(struct inquiry *inquiry, const struct file_cost *cost) {
    if (cost->way >= WAY_INDEPENDENT)
        return judge_mpi_transfers(inquiry, cost);
    bool reads = cost->operation == OPERATION_READ, blocked = cost->way == WAY_BLOCKED;
    bool tiny = cost->request_size < BLOCK, small = cost->request_size < EFFICIENT;
    // An ordinary write blocks too once the page cache is full, but then it is as large as a
    // buffer.
    if (tiny && blocked && !reads)
        return (struct verdict){requests_in_words(inquiry, cost, "synchronous "),
                                "Buffer them: each one waits for the disk.", true};
    const char *advice =
        !small    ? cure_for_volume(cost)
        : reads   ? "Read large blocks into a buffer, or the whole file at once."
        : tiny    ? "Buffer them, and do not flush after each."
        : blocked ? "Buffer them into writes of 1 MiB or more, without O_SYNC or O_DIRECT."
                  : "Buffer them into writes of 1 MiB or more, or write less.";
    return (struct verdict){requests_in_words(inquiry, cost, ""), advice, tiny};
}

static struct verdict judge(struct inquiry *inquiry, const struct file_cost *cost) {
    if (cost->operation == OPERATION_READ || cost->operation == OPERATION_WRITE)
        return judge_transfers(inquiry, cost);
    const char *file = file_in_words(inquiry, cost), *call = cost->call ?: "the kernel";
    if (cost->operation == OPERATION_SYNC)
        return (struct verdict){
            listing_text(inquiry->texts, "waits in %s for %s to reach the disk", call, file),
            "Buffer the writes, and sync once at the end or not at all.",
            cost->request_size < EFFICIENT};
    if (cost->operation == OPERATION_METADATA)
        return (struct verdict){
            listing_text(inquiry->texts,
                         "spends its time opening, closing or looking up files, as in %s%s%s", call,
                         cost->path ? " on " : "", cost->path ? file : ""),
            "Use fewer files, keep them open, and do not ask about them again.", false};
    return (struct verdict){
        listing_text(inquiry->texts, "spends its time on %s, in %s", file, call),
        "Use it less often, or on a faster file system.", false};
}

// A cure of small requests does nothing for the function's files that get large ones.
static double curable_share(const struct file_costs *costs, const struct file_cost *function) {
    double all = 0, large = 0;
    for (size_t i = 0; function->request_size < EFFICIENT && i < costs->rows.count; i++) {
        const struct file_cost *row = &costs->rows.items[i];
        if (strcmp(row->place.name ?: "", function->place.name ?: "") != 0)
            continue;
        all += row->seconds;
        large += row->request_size >= EFFICIENT ? row->seconds : 0;
    }
    return all > 0 ? 1 - large / all : 1;
}

static const char *function_in_words(struct inquiry *inquiry, const struct file_cost *cost) {
    return listing_short_name(inquiry->texts, cost->place.name ?: "the program");
}

static void complete(struct inquiry *inquiry, struct finding *finding, const struct file_cost *cost,
                     struct verdict verdict, double seconds) {
    finding->place = cost->place;
    finding->place.name = listing_copy(inquiry->texts, cost->place.name);
    finding->rank = cost->on_one_rank ? cost->longest_rank : NAN;
    finding->seconds = seconds;
    finding->advice = verdict.advice;
}

static void examine_function(struct inquiry *inquiry, const struct file_costs *costs,
                             const struct file_cost *cost, double wall) {
    double least = fmax(LEAST_SECONDS, NOTABLE_IF_WASTEFUL * wall);
    if (!(cost->recoverable >= least))
        return;
    double seconds = fmin(cost->recoverable, cost->longest * curable_share(costs, cost));
    struct verdict verdict = judge(inquiry, cost);
    if (seconds < least || (!verdict.wasteful && seconds < NOTABLE_OTHERWISE * wall))
        return;
    const char *name = function_in_words(inquiry, cost);
    struct finding *finding =
        cost->on_one_rank
            ? add_finding(inquiry, "%s %s, on rank %.0f alone, while the other ranks wait.", name,
                          verdict.deed, cost->longest_rank)
            : add_finding(inquiry, "%s %s.", name, verdict.deed);
    complete(inquiry, finding, cost, verdict, seconds);
}

static void examine_whole(struct inquiry *inquiry, const struct file_costs *costs, double wall) {
    if (!costs->functions.count ||
        !(costs->recoverable >= fmax(LEAST_SECONDS, NOTABLE_IF_SPREAD * wall)))
        return;
    const struct file_cost *first = costs->functions.items;
    struct verdict verdict = judge(inquiry, first);
    struct finding *finding = add_finding(
        inquiry,
        "The time on files is spread over %zu functions; the most, %s, is in %s, which %s.",
        costs->functions.count, in_seconds(first->longest).text, function_in_words(inquiry, first),
        verdict.deed);
    complete(inquiry, finding, first, verdict, costs->recoverable);
}

void find_io(struct inquiry *inquiry) {
    struct error error;
    AUTO(file_costs_free) struct file_costs costs;
    if (!file_costs_of(&costs, inquiry->profile, inquiry->selection, &error))
        return;
    // A busy machine must not hide a fault.
    double wall = costs.wall - (inquiry->budgets ? inquiry->budgets->run.parts[PART_CORE] : 0);
    size_t before = inquiry->found.count;
    for (size_t i = 0; i < costs.functions.count; i++)
        examine_function(inquiry, &costs, &costs.functions.items[i], wall);
    if (inquiry->found.count == before)
        examine_whole(inquiry, &costs, wall);
}
