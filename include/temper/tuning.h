/* Temper's tuner, and its database for kernels of your own. docs/tuning-api.md is the manual.
 *
 * The conventions are those of <temper/temper.h>. A queue only says which device is meant. */
#ifndef TEMPER_TUNING_H
#define TEMPER_TUNING_H

#include <temper/temper.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct temper_named_integer {
  const char* name;
  int64_t value;
} temper_named_integer;

/* What a kernel is asked to do. */
typedef struct temper_task {
  size_t struct_size;
  const char* kernel;
  int64_t version;      /* Raise it when a change to the kernel outdates its times. 0 means 1. */
  const char* type;     /* Any name. Null or empty means "f32". */
  const char* out_type; /* Null or empty means the same as `type`. */
  const char* mode;     /* Null or empty means "default". */
  const char* variant;  /* Whatever else must match for times to compare. May be null. */
  const temper_named_integer* extents;
  size_t extent_count;
  int64_t alignment; /* The widest access, in bytes, that all operands allow; 0 if unknown. */
} temper_task;

/* One way to run a task. */
typedef struct temper_config {
  size_t struct_size;
  const char* family; /* Where several programs compete for a task. Null or empty: the kernel. */
  const temper_named_integer* parameters;
  size_t parameter_count;
} temper_config;

typedef enum temper_outcome {
  TEMPER_OUTCOME_TIMED = 0,
  TEMPER_OUTCOME_REFUSED = 1, /* Not run, because it breaks a rule or a limit. */
  TEMPER_OUTCOME_BUILD_FAILED = 2,
  TEMPER_OUTCOME_LAUNCH_FAILED = 3,
  TEMPER_OUTCOME_WRONG_ANSWER = 4,
  TEMPER_OUTCOME_HANG = 5,
  TEMPER_OUTCOME_CRASH = 6,
  TEMPER_OUTCOME_LOST_CONTEXT = 7
} temper_outcome;

/* Where a candidate came from, most specific first. */
typedef enum temper_level {
  TEMPER_LEVEL_OVERRIDE = 0,
  TEMPER_LEVEL_DEVICE = 1,
  TEMPER_LEVEL_ARCHITECTURE = 2,
  TEMPER_LEVEL_NEIGHBOUR = 3,
  TEMPER_LEVEL_VENDOR = 4,
  TEMPER_LEVEL_TYPE = 5,
  TEMPER_LEVEL_GLOBAL = 6,
  TEMPER_LEVEL_ESTIMATE = 7
} temper_level;

typedef struct temper_database temper_database;
typedef struct temper_candidates temper_candidates;

/* The records in `folder`, which is created when first written to. Null or empty means the database
 * that Temper's own routines use: the user's folder with the shipped records. */
TEMPER_API temper_status temper_database_open(const char* folder, temper_database** database);
TEMPER_API void temper_database_release(temper_database* database);

/* Keeps one result. `seconds` counts only if it was timed. `method` says how, and may be null. */
TEMPER_API temper_status temper_database_store(temper_database* database, const temper_queue* queue,
                                               const temper_task* task, const temper_config* config,
                                               temper_outcome outcome, double seconds,
                                               const char* method);

/* Puts a config first for this device and task, until it is cleared or the database is closed; the
 * one that Temper's routines use is never closed. Whatever the task leaves out matches anything. */
TEMPER_API temper_status temper_database_override(temper_database* database,
                                                  const temper_queue* queue,
                                                  const temper_task* task,
                                                  const temper_config* config);
TEMPER_API temper_status temper_database_clear_overrides(temper_database* database,
                                                         const char* kernel);

/* At most `top` configs, best first. There are none if nothing is known of the kernel. */
TEMPER_API temper_status temper_database_look_up(const temper_database* database,
                                                 const temper_queue* queue, const temper_task* task,
                                                 size_t top, temper_candidates** candidates);
TEMPER_API void temper_candidates_release(temper_candidates* candidates);
TEMPER_API temper_status temper_candidates_count(const temper_candidates* candidates,
                                                 size_t* count);

/* What the config points to lasts as long as the candidates. */
TEMPER_API temper_status temper_candidates_at(const temper_candidates* candidates, size_t index,
                                              temper_config* config, temper_level* level);

/* A call of one of Temper's routines, as a row of a workload file states it; see docs/cli.md. */
typedef struct temper_problem {
  size_t struct_size;
  const char* routine; /* Such as "gemm" or "tpsv". */
  int64_t m;           /* A size that the routine lacks is 0. */
  int64_t n;
  int64_t k;
  int64_t batch;          /* 0 means 1. */
  int64_t type;           /* A temper_type. 0 means f32. */
  int64_t out_type;       /* 0 means the routine's usual one. */
  const char* transposes; /* N, T or C for A, then for B. One that is left out is N. May be null. */
  int64_t math_mode;      /* A temper_math_mode. */
  int64_t count;          /* How often the program makes the call; 0 if unknown. */
} temper_problem;

typedef struct temper_tuning_summary {
  size_t struct_size;
  int64_t trials;
  double speedup; /* The geometric mean over what was timed; 1 if nothing was. */
} temper_tuning_summary;

/* Searches for the best configs of the problems, as `temper tune` does, and returns when the budget
 * is spent or nothing is left to try. Each trial is stored as it ends, even if the call then fails,
 * and later routines of this process use the results. */
TEMPER_API temper_status temper_tune(const temper_queue* queue,
                                     const temper_problem* const* problems, size_t problem_count,
                                     double budget_seconds, temper_tuning_summary* summary);

/* Compiles, in parallel, and checks the kernels of the problems, as `temper warm` does. */
TEMPER_API temper_status temper_warm(temper_queue* queue, const temper_problem* const* problems,
                                     size_t problem_count);

#ifdef __cplusplus
}
#endif

#endif
