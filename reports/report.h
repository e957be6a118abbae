/* HTML reports with gnuplot's plots. */
#pragma once

#include "reports/analysis/request.h"

/* Writes `directory`/index.html and the folder latune-report beside it, and touches nothing else
 * there. A failure leaves an earlier report whole. */
latune_status report_write(struct db *db, const struct report_request *request);
