package cl

import (
	"github.com/clrepl/clrepl/bindings/opencl"
)

// execStatus reads how far a command has come, or the error that ended it.
func (c *call) execStatus(i int) opencl.ExecStatus {
	if constant := constantsByName()[c.args[i].Text()]; constant.Group == "cl_error" {
		return opencl.ExecStatus(constant.Value)
	}
	return opencl.ExecStatus(c.enum(i, "command_execution_status"))
}

func eventBuiltins(all []builtin) []builtin {
	const statusOf = " (clGetEventInfo e 'CL_EVENT_COMMAND_EXECUTION_STATUS)) => "
	waitFor := func(event string) string {
		return "(let ([e " + event + "]) (clWaitForEvents (vector e))" + statusOf + "'CL_COMPLETE"
	}
	// These give no event in C, so the binding's is released at once.
	barrier := func(q *opencl.Queue, waits []*opencl.Event) value {
		return done(must(q.EnqueueBarrier(waits...)).Release())
	}
	return append(all,
		procedure("(clWaitForEvents events) -> void", "Waits for events of one context.", waitFor("(clEnqueueMarker (current-queue))"),
			func(c *call) value { return c.waited(opencl.Wait(c.in.Context(), c.waits(0)...)) }),
		procedure("(clCreateUserEvent context) -> event",
			"Makes an event that clSetUserEventStatus ends. If it is released first it fails, so that nothing waits for ever.",
			"(let ([e "+sampleEvent+"])"+statusOf+"'CL_SUBMITTED",
			func(c *call) value { return made(c.context(0).NewUserEvent()) }),
		procedure("(clSetUserEventStatus event status:command_execution_status) -> void", "Ends a user event, with 'CL_COMPLETE or an error's symbol or number.",
			"(let ([e "+sampleEvent+"]) (clSetUserEventStatus e 'CL_COMPLETE)"+statusOf+"'CL_COMPLETE",
			func(c *call) value { return c.waited(events.at(c, 0).SetStatus(c.execStatus(1))) }),
		procedure("(clSetEventCallback event status:command_execution_status notify [data]) -> void",
			"Has notify called when a command reaches status or fails: with the event, its status, and data if that is given.",
			"(let ([e "+sampleEvent+"] [seen #f]) (clSetEventCallback e 'CL_COMPLETE (λ (e status) (set! seen status))) (clSetUserEventStatus e 'CL_COMPLETE) seen) => 'CL_COMPLETE",
			func(c *call) value {
				e, given, notify := events.at(c, 0), c.args[0], c.requiredCallback(2)
				return c.waited(e.OnStatus(c.execStatus(1), func(status opencl.ExecStatus) {
					notify(given, enumOf("command_execution_status").show(int64(status)))
				}))
			}),
		procedure("(clEnqueueMarker queue) -> event", "Gives an event that completes after the commands before it.", waitFor("(clEnqueueMarker (current-queue))"),
			func(c *call) value { return made(c.queue(0).EnqueueMarker()) }),
		procedure("(clEnqueueMarkerWithWaitList queue [waits]) -> event", "Gives an event that completes after waits, or with none after the commands before it.",
			waitFor("(clEnqueueMarkerWithWaitList (current-queue))"),
			func(c *call) value { return made(c.queue(0).EnqueueMarker(c.waits(1)...)) }),
		procedure("(clEnqueueBarrierWithWaitList queue [waits]) -> event", "Is clEnqueueMarkerWithWaitList that also holds back later commands.",
			waitFor("(clEnqueueBarrierWithWaitList (current-queue))"),
			func(c *call) value { return made(c.queue(0).EnqueueBarrier(c.waits(1)...)) }),
		procedure("(clEnqueueBarrier queue) -> void", "Holds back later commands until the earlier ones are complete.", "(clEnqueueBarrier (current-queue)) => #<void>",
			func(c *call) value { return barrier(c.queue(0), nil) }),
		procedure("(clEnqueueWaitForEvents queue [waits]) -> void", "Holds back later commands until waits are complete.",
			"(clEnqueueWaitForEvents (current-queue) (vector (clEnqueueMarker (current-queue)))) => #<void>",
			func(c *call) value { return barrier(c.queue(0), c.waits(1)) }))
}
