/* A look at a file that another host may have changed. */
#ifndef SCHEDULER_CONTROL_FRESH_STAT_H
#define SCHEDULER_CONTROL_FRESH_STAT_H

#include <sys/stat.h>

/* NFS asks its server only when a file is opened, so this opens it. Zeroes if it is missing. */
struct stat fresh_stat(const char *path);

#endif
