/* Streams, events, capture and graphs. Work runs only once the host waits for it, and then one
 * branch at a time in a seeded order, so that a missing dependency changes the result. */
#include "driver.hpp"

#include <algorithm>
#include <set>

namespace
{

struct work;
using work_list = std::vector<std::shared_ptr<work>>;

struct work {
    work_list after;
    object_list uses;
    std::function<void()> action;
    uint64_t last_pass = 0;
};

struct stream;

struct capture {
    std::vector<std::shared_ptr<stream>> streams; /* the first began it */
    work_list all_work;
    bool spoilt = false;
};

/* A place in a stream: the work that is before it, within a capture or outside any. */
struct marker {
    work_list after;
    std::shared_ptr<capture> within;
};

struct stream : object {
    marker end;
    marker end_before_capture;
};

struct event : object {
    marker recorded;
};

struct graph : object {
    work_list last_work;
    object_list uses;
};

struct executable : object {
    graph frozen;
};

/* Work outside a graph is done once, so it all belongs to one pass. */
constexpr uint64_t ONLY_PASS = 1;
uint64_t last_pass = ONLY_PASS;

thread_local std::shared_ptr<capture> own_capture;
const auto legacy_stream = std::make_shared<stream>();
std::set<std::shared_ptr<work>> unfinished;

std::shared_ptr<stream> stream_of(CUstream handle)
{
    if (handle && handle != CU_STREAM_LEGACY)
        return find<stream>(handle);
    RULE(emulator.allows_legacy_stream, "the legacy stream must not be used");
    return legacy_stream;
}

/* Visits all that `last` depends on and this pass has not met, each after its dependencies. */
template <typename Visit> void walk(work_list last, uint64_t pass, Visit visit)
{
    std::vector<std::pair<std::shared_ptr<work>, bool>> stack;
    auto push = [&](work_list next) {
        shuffle(next.data(), next.size(), emulator.seed);
        for (auto &each : next)
            stack.emplace_back(std::move(each), false);
    };
    for (push(std::move(last)); !stack.empty();) {
        auto [top, is_ready] = stack.back();
        if (top->last_pass != pass && !is_ready) {
            stack.back().second = true;
            push(top->after);
            continue;
        }
        stack.pop_back();
        if (std::exchange(top->last_pass, pass) != pass)
            visit(top);
    }
}

void finish(work_list last)
{
    emulator.counts.waits++;
    walk(std::move(last), ONLY_PASS, [](const std::shared_ptr<work> &next) {
        next->action();
        for (auto &used : next->uses)
            used->unfinished_uses--;
        *next = {{}, {}, nullptr, ONLY_PASS};
        unfinished.erase(next);
        emulator.unfinished_work--;
    });
}

CUresult wait_at(const marker &place, const call &this_call)
{
    RULE(!place.within, "it belongs to a capture");
    finish(place.after);
    return this_call.result;
}

void join(const std::shared_ptr<stream> &joining, const std::shared_ptr<capture> &joined)
{
    joining->end_before_capture = std::exchange(joining->end, {{}, joined});
    joined->streams.push_back(joining);
}

CUresult create_stream(CUstream *handle, unsigned flags)
{
    RULE(flags == CU_STREAM_NON_BLOCKING, "a stream must be non-blocking");
    make<stream>(handle);
    return CUDA_SUCCESS;
}

} // namespace

void enqueue(CUstream handle, object_list uses, std::function<void()> action)
{
    auto queue = stream_of(handle);
    RULE(queue->end.within == own_capture, "the stream has not joined this thread's capture");
    auto added = std::make_shared<work>(work{queue->end.after, std::move(uses), std::move(action)});
    queue->end.after = {added};
    if (own_capture) {
        own_capture->all_work.push_back(added);
        return;
    }
    added->uses.push_back(queue);
    for (auto &used : added->uses) {
        REQUIRE(!used->destroyed_by, "%s: it uses what %s made and %s has destroyed", call::name,
                used->made_by, used->destroyed_by);
        used->unfinished_uses++;
    }
    unfinished.insert(added);
    emulator.unfinished_work++;
}

void wait_for(CUstream handle)
{
    finish(stream_of(handle)->end.after);
}

bool is_captured(CUstream handle)
{
    return stream_of(handle)->end.within != nullptr;
}

bool thread_is_capturing()
{
    return own_capture != nullptr;
}

void spoil_capture()
{
    if (own_capture)
        own_capture->spoilt = true;
}

CUresult cuCtxSynchronize()
{
    call this_call(__func__, CONTEXT_AND_NO_CAPTURE);
    finish({unfinished.begin(), unfinished.end()});
    return this_call.result;
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest)
{
    BEGIN_CALL(CONTEXT);
    if (least)
        *least = 0;
    if (greatest)
        *greatest = -5;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags)
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    return create_stream(handle, flags);
}

/* A priority promises no order, so none is kept. */
CUresult cuStreamCreateWithPriority(CUstream *handle, unsigned flags, int)
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    return create_stream(handle, flags);
}

CUresult cuStreamDestroy(CUstream handle)
{
    return destroy<stream>(__func__, handle);
}

CUresult cuStreamSynchronize(CUstream handle)
{
    call this_call(__func__, CONTEXT_AND_NO_CAPTURE);
    return wait_at(stream_of(handle)->end, this_call);
}

CUresult cuEventCreate(CUevent *handle, unsigned)
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    make<event>(handle);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent handle)
{
    return destroy<event>(__func__, handle);
}

CUresult cuEventRecord(CUevent handle, CUstream in)
{
    BEGIN_CALL(CONTEXT);
    find<event>(handle)->recorded = stream_of(in)->end;
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent handle)
{
    call this_call(__func__, CONTEXT_AND_NO_CAPTURE);
    return wait_at(find<event>(handle)->recorded, this_call);
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent awaited, unsigned)
{
    BEGIN_CALL(CONTEXT);
    if (own_capture && own_capture->spoilt)
        return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    auto waiting = stream_of(handle);
    const marker &place = find<event>(awaited)->recorded;
    RULE(place.within == own_capture,
         "an event is an edge only within the capture that recorded it");
    if (place.within && !waiting->end.within)
        join(waiting, place.within);
    waiting->end.after.insert(waiting->end.after.end(), place.after.begin(), place.after.end());
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode)
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    RULE(mode == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, "the mode must be thread-local");
    RULE(!is_captured(handle), "another thread is capturing the stream");
    own_capture = std::make_shared<capture>();
    join(find<stream>(handle), own_capture);
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status)
{
    BEGIN_CALL(CONTEXT);
    *status = is_captured(handle) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *made)
{
    call this_call(__func__, CONTEXT);
    RULE(own_capture && own_capture->streams[0] == stream_of(handle),
         "this thread began no capture on that stream");
    work_list last = stream_of(handle)->end.after;
    capture ended = std::move(*std::exchange(own_capture, nullptr));
    for (auto &joined : ended.streams)
        joined->end = std::move(joined->end_before_capture);
    *made = nullptr;
    if (this_call.result != CUDA_SUCCESS || ended.spoilt)
        return this_call.result ? this_call.result : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;

    std::set<std::shared_ptr<object>> uses;
    size_t reached = 0;
    walk(last, ++last_pass, [&](const std::shared_ptr<work> &node) {
        uses.insert(node->uses.begin(), node->uses.end());
        reached++;
    });
    RULE(reached == ended.all_work.size(), "a branch has not been joined");
    auto captured = make<graph>(made);
    captured->last_work = last;
    captured->uses.assign(uses.begin(), uses.end());
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph handle)
{
    return destroy<graph>(__func__, handle);
}

#if CUDA_VERSION >= 12000
CUresult cuGraphInstantiateWithFlags(CUgraphExec *made, CUgraph handle, unsigned long long)
#else
CUresult cuGraphInstantiate(CUgraphExec *made, CUgraph handle, CUgraphNode *, char *, size_t)
#endif
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    make<executable>(made)->frozen = *find<graph>(handle);
    emulator.counts.instantiations++;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec handle)
{
    return destroy<executable>(__func__, handle);
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream in)
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    auto launched = find<executable>(handle);
    object_list uses = launched->frozen.uses;
    uses.push_back(launched);
    enqueue(in, std::move(uses), [launched] {
        walk(launched->frozen.last_work, ++last_pass,
             [](const std::shared_ptr<work> &node) { node->action(); });
    });
    emulator.counts.graph_launches++;
    return CUDA_SUCCESS;
}
