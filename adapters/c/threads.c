#include "threads.h"

#include <pthread.h>
#include <unistd.h>

#define MOST_THREADS 64

typedef struct {
    nncodec_task task;
    void *job;
    uint32_t count, next_index, next_thread;
} Queue;

static void *work(void *argument) {
    Queue *queue = argument;
    uint32_t thread = __atomic_fetch_add(&queue->next_thread, 1, __ATOMIC_RELAXED);
    for (uint32_t index; (index = __atomic_fetch_add(&queue->next_index, 1, __ATOMIC_RELAXED)) < queue->count;) {
        queue->task(queue->job, index, thread);
    }
    return NULL;
}

/* The calling thread works too, so all is done even if no other can be started. */
static void run(void *user, nncodec_task task, void *job, uint32_t count, uint32_t threads) {
    Queue queue = {task, job, count, 0, 0};
    pthread_t others[MOST_THREADS];
    uint32_t started = 0;
    (void)user;
    while (started + 1 < threads && started < MOST_THREADS && !pthread_create(&others[started], NULL, work, &queue)) {
        started++;
    }
    work(&queue);
    while (started) {
        pthread_join(others[--started], NULL);
    }
}

void nncodec_use_threads(nncodec_options *options) {
#ifdef _WIN32
    long processors = pthread_num_processors_np();
#else
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    options->run = run;
    options->threads = processors < 1 ? 1 : processors > MOST_THREADS ? MOST_THREADS : (uint32_t)processors;
}
