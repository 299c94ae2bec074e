/* Scope-bound ownership for struct pointers, without the typedefs that g_autoptr asks for. */
#ifndef TEMPLATES_SCOPED_H
#define TEMPLATES_SCOPED_H

/*
 * In a header, after the declaration of NAME_free(struct NAME *). It also defines NAME_destroy, the
 * GDestroyNotify for a container that owns them.
 */
#define SCOPED_TYPE(name)                                                                          \
    __attribute__((unused)) static inline void name##_destroy(void *owned)                         \
    {                                                                                              \
        name##_free(owned);                                                                        \
    }                                                                                              \
    static inline void name##_leave_scope(struct name **owned)                                     \
    {                                                                                              \
        if (*owned)                                                                                \
            name##_free(*owned);                                                                   \
    }

/* `SCOPED(grid) grid = grid_new(...);` declares a `struct grid *` that is freed with its scope. */
#define SCOPED(name) __attribute__((cleanup(name##_leave_scope), unused)) struct name *

#endif
