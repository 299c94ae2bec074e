#include "db/store/durable.h"
