/* What the capture library leaves for `latune advise`, in a directory that all of a program's
 * processes share. Both are of one build, so this is no public format.
 *
 * The journal has a JSON object on each line, and is only appended to. Each has an `event`:
 *
 * - start, end: a process began to use CUDA, or exited in good order.
 * - failure: `reason` says why a process could not be watched.
 * - time: `launches` of a `kernel`, by its symbol, took `nanoseconds` in all. They had one `grid`,
 *   `block` and `shared_bytes`, and all or none ran in a `graph`. For `overlapped_nanoseconds` of
 *   that time, other launches ran too.
 * - refusal: a launch of a `kernel` was not captured, for a `reason`.
 * - capture: one launch of a `kernel` on a `device`, with its `grid`, `block`, `cluster`,
 *   `shared_bytes`, `carveout`, `static_shared_bytes`, `registers` and `max_block`. The files
 *   `code` and `marker` are in the directory; a capture whose marker is gone was withdrawn.
 *   - `parameters` are their bytes in hexadecimal. `textures` is true if one equals the handle of a
 *     texture or surface.
 *   - `regions` are allocations, and variables, which have a `symbol`. Each has `bytes` from the
 *     address `base` on. Its content `before` and `after` the launch is a list of files, all but
 * the last a whole number of pages long; equal contents have one name. `holds_addresses` says that
 *     some of its words are addresses that CUDA knows.
 *   - `addresses` are the pointers among the parameters: at byte `at` of a `parameter` is the
 *     address of byte `offset` of a `region`.
 */
#pragma once

#define JOURNAL_FILE "journal"

/* A file named as a capture's `code` and then this lists the files that may hold its PTX, one on
 * each line: whole paths, or names in the directory. */
#define HOLDERS_SUFFIX ".holders"

/* The library's settings: the directory, the limit on its bytes, and words with commas between, of
 * which a kernel's symbol must contain one. */
#define DIRECTORY_VARIABLE "LATUNE_CAPTURE_DIRECTORY"
#define LIMIT_VARIABLE "LATUNE_CAPTURE_BYTES"
#define KERNELS_VARIABLE "LATUNE_CAPTURE_KERNELS"

/* Unless kernels are chosen by name, those with the first share of the GPU's time are tuned. So are
 * those with the second, the longest first, until all together have the third. */
#define LEAST_SHARE 0.01
#define LEAST_MINOR_SHARE 0.0025
#define COVERED_SHARE 0.92
