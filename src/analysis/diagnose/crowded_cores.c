// Busy threads share cores: because they are bound to too few, or because the host has no more.
#include "analysis/diagnose/wait_words.h"
#include "analysis/parallel/crowding.h"
#include "model/binders.h"

#include <string.h>

#define NOTABLE_SHARE 0.08 // of the wall time
#define NOTABLE_WAIT 0.05  // seconds
#define VISIBLE_SHARE 0.01 // in the budget's line
#define BUSY_MACHINE 0.25  // of the wall time, waiting for a core

static bool has_module(const struct profile *profile, const char *prefix) {
    for (size_t i = 0; i < profile->modules.count; i++)
        if (text_starts_with(module_name(profile, i), prefix))
            return true;
    return false;
}

// "" if there was none. Around a launcher, nestprof sees only the command and the libraries.
static const char *launcher_of(const struct profile *profile) {
    const char *command = profile_fact(profile, FACT_COMMAND) ?: "";
    if (strstr(command, "mpirun") || strstr(command, "mpiexec"))
        return has_module(profile, "libopen-pal") ? LAUNCHER_OPEN_MPI : LAUNCHER_HYDRA;
    return strstr(command, "srun ") ? LAUNCHER_SRUN : profile_fact(profile, FACT_LAUNCHER) ?: "";
}

static const char *how_to_unbind(struct inquiry *inquiry, const struct crowd *crowd) {
    const struct profile *profile = inquiry->profile;
    const char *launcher = launcher_of(profile),
               *command = profile_fact(profile, FACT_COMMAND) ?: "";
    const char *binding = profile_fact(profile, FACT_THREAD_BINDING) ?: "";
    struct listing *texts = inquiry->texts;
    double each = ceil(crowd->threads / crowd->ranks);
    if (strstr(command, "taskset ") || strstr(command, "numactl "))
        return listing_text(texts, "Give %s a list of %.0f cores, or leave it out.",
                            strstr(command, "taskset ") ? "taskset" : "numactl", crowd->threads);
    // With a launcher's binding on top, places can only be within what that leaves.
    bool packs = strstr(binding, "=master") || strstr(binding, "=primary") ||
                 strchr(binding, '{') || strstr(binding, "GOMP_CPU_AFFINITY");
    bool binds = *binding && !strstr(binding, "OMP_PROC_BIND=false");
    if (binds && (packs || (crowd->ranks > 1 && crowd->bound_apart) || !*launcher))
        return listing_text(texts,
                            "Unset %s, or set OMP_PROC_BIND=spread OMP_PLACES=cores with %.0f "
                            "cores of its own for each process.",
                            binding, each);
    if (!strcmp(launcher, LAUNCHER_OPEN_MPI))
        return listing_text(texts, "Give mpirun --bind-to none, or --map-by slot:PE=%.0f.", each);
    if (!strcmp(launcher, LAUNCHER_HYDRA))
        return listing_text(texts, "Give mpiexec -bind-to none, or -bind-to core:%.0f.", each);
    if (!strcmp(launcher, LAUNCHER_INTEL_MPI))
        return "Set I_MPI_PIN_DOMAIN=omp, or I_MPI_PIN=off.";
    if (!strcmp(launcher, LAUNCHER_SRUN))
        return listing_text(texts, "Give srun --cpus-per-task=%.0f, or --cpu-bind=none.", each);
    return listing_text(texts,
                        "Allow it %.0f cores (taskset, numactl, a cpuset), or use only %.0f "
                        "thread%s.",
                        crowd->threads, crowd->cores, plural(crowd->cores));
}

static const char *who_is_crowded(struct inquiry *inquiry, const struct crowd *crowd) {
    struct listing *texts = inquiry->texts;
    if (crowd->ranks == crowd->threads)
        return listing_text(texts, "%.0f ranks", crowd->ranks);
    if (crowd->ranks > 1)
        return listing_text(texts, "%.0f busy threads of %.0f ranks", crowd->threads, crowd->ranks);
    if (inquiry->profile->ranks.count > 1)
        return listing_text(texts, "%.0f busy threads of rank %u", crowd->threads,
                            crowd->first_rank->number);
    return listing_text(texts, "%.0f busy threads", crowd->threads);
}

static void report_binding(struct inquiry *inquiry, const struct crowd *crowd, double seconds) {
    const char *who = who_is_crowded(inquiry, crowd), *advice = how_to_unbind(inquiry, crowd);
    struct finding *finding = add_finding(
        inquiry,
        "%s are bound to %.0f core%s, while the run leaves %.0f of the host's %.0f unused.", who,
        crowd->cores, plural(crowd->cores), crowd->spare_cores, crowd->host_cores);
    struct error error;
    AUTO(waits_free) struct waits waits;
    double of_function;
    waits_of(&waits, inquiry->profile, inquiry->selection, &error);
    const struct wait *wait = worst_wait(&waits, PART_CORE, &of_function);
    if (wait)
        place_at_wait(inquiry, finding, wait);
    finding->rank = crowd->ranks == 1 ? (double)crowd->first_rank->number : NAN;
    finding->seconds = seconds;
    finding->advice = advice;
}

// Threads spin while they wait for a rank that has more work, and those seconds are that rank's.
static double claimed_by_late_rank(const struct inquiry *inquiry) {
    const struct finding *late = finding_of_kind(inquiry, "late-rank");
    const struct balance *balance = inquiry->balance;
    if (!late || !(late->seconds > 0) || lateness_part(balance) == PART_CORE)
        return 0;
    // They spin for all of the lead, and not only for the work in it.
    return lead_is_drawn_out(balance) ? balance->recoverable - balance->lead[PART_CORE]
                                      : late->seconds;
}

// Fewer threads have the same work to do, so all that comes back is what they spend in spinning.
static void report_excess(struct inquiry *inquiry, const struct crowd *crowd, double least) {
    double each = floor(crowd->cores / crowd->ranks);
    const char *who = who_is_crowded(inquiry, crowd);
    const char *advice =
        each >= 1
            ? listing_text(
                  inquiry->texts,
                  "Use %.0f thread%s or worker%s%s, as by OMP_NUM_THREADS=%.0f, or more cores.",
                  each, plural(each), plural(each), crowd->ranks > 1 ? " in each rank" : "", each)
            : "Use fewer ranks and threads, or more cores.";
    struct finding *finding = add_finding(
        inquiry, "There are more threads than cores: %s take turns on %.0f.", who, crowd->cores);
    double seconds = fmin(crowd->spinning, crowd->waiting) - claimed_by_late_rank(inquiry);
    finding->seconds = seconds >= least ? seconds : NAN;
    finding->advice = advice;
}

static void report_idlers(struct inquiry *inquiry, double seconds) {
    struct finding *finding = add_finding(
        inquiry, "A library's idle threads spin, and take cores from the threads that work.");
    finding->seconds = seconds;
    finding->advice =
        has_module(inquiry->profile, "libopenblas")
            ? "Set OPENBLAS_NUM_THREADS=1, or use an OpenBLAS that is built for OpenMP."
            : "Limit that library to one thread, or let its threads sleep when idle.";
}

static const char *effect_on_waits(const struct budgets *budgets, double without_core) {
    const struct budget *budget = &budgets->run;
    if (without_core - budget->parts[PART_CORE] > VISIBLE_SHARE * budget->wall)
        return " The budget's \"waiting for a core\" is less, as what fell within MPI and other "
               "waits counts as those, and lengthens them.";
    return budget->threads > 1 || budgets->ranks.count > 1
               ? " That also lengthens the waits for other threads and ranks."
               : "";
}

void find_crowded_cores(struct inquiry *inquiry) {
    struct selection of_wall;
    struct error error;
    AUTO(query_close) struct query query = {0};
    if (!inquiry->budgets || inquiry->overview->splits_ranks ||
        !query_open_wall(&query, inquiry->profile, inquiry->selection, &of_wall, &error))
        return;
    const struct budget *budget = &inquiry->budgets->run;
    double least = fmax(NOTABLE_SHARE * budget->wall, NOTABLE_WAIT);
    struct crowding crowding = crowding_of(&query);
    struct crowd crowd = crowding.worst;
    double behind_others = crowding.queued - crowding.behind_own;
    if (crowd.waiting >= least) {
        double usable = fmin(crowd.cores + crowd.spare_cores, crowd.threads);
        double curable = (1 - crowd.cores / usable) / (1 - crowd.cores / crowd.threads);
        if (crowd.waiting * curable >= least)
            report_binding(inquiry, &crowd, crowd.waiting * curable);
        else if (crowd.threads > crowd.ranks) // too many ranks have a warning of their own
            report_excess(inquiry, &crowd, least);
    } else if (crowding.lost_to_idlers >= least) {
        report_idlers(inquiry, crowding.lost_to_idlers);
    } else if (behind_others >= fmax(BUSY_MACHINE * budget->wall, NOTABLE_WAIT) &&
               inquiry->budgets->ranks.count == inquiry->profile->ranks.count) {
        add_finding(
            inquiry,
            "The program had no core for %s%s of the run, and not because of its own threads: "
            "the machine was busy with other work, or a CPU quota applied.%s",
            crowding.behind_own > 0 ? "at least " : "",
            in_percent(fmin(behind_others / budget->wall, 1)).text,
            effect_on_waits(inquiry->budgets, behind_others));
    }
}
