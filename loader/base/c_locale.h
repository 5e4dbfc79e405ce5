/* The libraries run in a process whose locale is the application's choice. In Turkish, "I" is not
 * the capital of "i", and a number has a decimal comma. So each call that heeds a locale is made in
 * the C locale, with its `_l` form or through the macro. */
#ifndef LOADER_BASE_C_LOCALE_H
#define LOADER_BASE_C_LOCALE_H

#include <locale.h>

/* glibc has this one built in, so the call cannot fail, and there is nothing to free. */
static inline locale_t cbr_c_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Evaluates an expression in the C locale, and gives its value. Other threads are not affected. */
#define CBR_IN_C_LOCALE(expression)                          \
    __extension__({                                          \
        locale_t callers_locale = uselocale(cbr_c_locale()); \
        __auto_type value_in_c_locale = (expression);        \
        uselocale(callers_locale);                           \
        value_in_c_locale;                                   \
    })

#endif
