/* The table's lock, and waiting for a record. */
#include "ledger/locking.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

struct ledger *_Atomic active_ledger;
_Thread_local struct thread_record *own_record;

static pthread_mutex_t table_mutex = PTHREAD_MUTEX_INITIALIZER;

struct ledger *lock_table(struct table_lock *lock) {
  sigset_t all;
  sigfillset(&all);
  lock->program_errno = errno;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &lock->cancel_state);
  pthread_sigmask(SIG_BLOCK, &all, &lock->signal_mask);
  pthread_mutex_lock(&table_mutex);
  return active_ledger;
}

void unlock_table(const struct table_lock *lock) {
  pthread_mutex_unlock(&table_mutex);
  pthread_sigmask(SIG_SETMASK, &lock->signal_mask, NULL);
  pthread_setcancelstate(lock->cancel_state, NULL);
  errno = lock->program_errno;
}

bool borrow_record(struct thread_record *record, enum record_holder holder) {
  /* A thread that does nothing but switch leaves its record free for nanoseconds at a time. */
  enum { SPINS = 20000, NAPS = 1000, NAP_MICROSECONDS = 1000 };
  for (int nap = 0; nap < NAPS; nap++) {
    for (int spin = 0; spin < SPINS; spin++)
      if (atomic_compare_exchange_strong(&record->holder, &(int){HELD_BY_NOBODY}, (int)holder))
        return true;
    if (record == own_record)
      return false;
    usleep(NAP_MICROSECONDS);
  }
  return false;
}

bool wait_for_reader(struct thread_record *record) {
  int holder = HELD_BY_NOBODY;
  while (!atomic_compare_exchange_strong(&record->holder, &holder, HELD_BY_OWNER)) {
    if (holder != HELD_BY_READER)
      return false;
    holder = HELD_BY_NOBODY;
    sched_yield();
  }
  return true;
}
