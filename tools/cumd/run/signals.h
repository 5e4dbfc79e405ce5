/* Signals that would end a run become requests that it answers between two calls. */
#ifndef CUMD_RUN_SIGNALS_H
#define CUMD_RUN_SIGNALS_H

void signals_catch(void);

/* Returns the signal that has asked the run to stop, or 0. */
int signals_received(void);

#endif
