package opencl

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/buildlog"
	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/quirks"
)

// recipe is a build, compilation or link, kept so that it can be repeated.
type recipe struct {
	fn      driver.Func
	options BuildOptions
	inputs  []*Program // headers, or what is linked
	names   []string   // of the headers
	links   []string   // as in commandLine
	bare    bool       // without argument info
}

func (c *call) newRecipe(options BuildOptions, inputs []*Program, names []string) *recipe {
	options.Devices, options.Defines = slices.Clone(options.Devices), slices.Clone(options.Defines)
	options.Includes = slices.Clone(options.Includes)
	for i, dir := range options.Includes {
		if abs, err := filepath.Abs(dir); err == nil {
			options.Includes[i] = abs
		}
	}
	for _, d := range options.Devices {
		c.member(d)
	}
	for _, input := range inputs {
		if c.use("an input program", input); c.err == nil {
			c.notBuilding(input)
		}
	}
	return &recipe{fn: c.fn, options: options, inputs: slices.Clone(inputs), names: names}
}

// args returns the arguments of the recipe's call on a program, or for a link on a context.
func (r *recipe) args(c *call, on driver.Handle) ([]driver.Arg, commandLine) {
	line := r.options.commandLine()
	r.links = line.links
	// Without argument info, a number given for a buffer would reach the driver.
	if c.platform.version >= 12 && !r.bare && (r.fn != driver.LinkProgram || c.platform.quirks().NeedsArgInfoAtLink) {
		line.text += " -cl-kernel-arg-info"
	}
	count, devices := c.deviceList(r.options.Devices)
	args := []driver.Arg{driver.Object(on), count, devices, driver.Text(line.text)}
	if r.fn != driver.BuildProgram {
		ids := make([]driver.Handle, len(r.inputs))
		for i, input := range r.inputs {
			ids[i] = c.input(input)
		}
		args = append(args, driver.Word(len(ids)), driver.Objects(ids))
	}
	if r.fn == driver.CompileProgram {
		names := driver.Arg{Kind: driver.KindInList}
		for _, name := range r.names {
			names.Parts = append(names.Parts, driver.Text(name).Data)
		}
		args = append(args, names)
	}
	return append(args, driver.Arg{}, driver.Arg{}), line
}

// recipeOf returns how p was built, or nil if it has not been. Of an adopted program only the driver knows that.
func (c *call) recipeOf(p *Program) *recipe {
	if p.built != nil || !p.adopted {
		return p.built
	}
	for _, d := range p.devices {
		ask := func(key InfoKey) Info { return c.query(driver.GetProgramBuildInfo, key, p.arg(), d.arg()) }
		if BuildStatus(ask(PROGRAM_BUILD_STATUS).Int()) == BUILD_SUCCESS {
			options := BuildOptions{Devices: []*Device{d}, Raw: ask(PROGRAM_BUILD_OPTIONS).Text()}
			return &recipe{fn: driver.BuildProgram, options: options}
		}
	}
	return nil
}

// input returns a program that another is made from. If it has been destroyed, it comes back for this call.
func (c *call) input(p *Program) driver.Handle {
	if p.refs > 0 || p.holds > 0 {
		return driver.Handle(c.current(&p.handle).Word)
	}
	id := p.remake(c)
	if c.err == nil {
		c.programs = append(c.programs, id)
	}
	return id
}

// replay repeats a recipe that has succeeded before.
func (c *call) replay(r *recipe, on driver.Handle) driver.Handle {
	args, line := r.args(c, on)
	defer line.removeLinks()
	defer c.quietCompiler()()
	return c.doAs(r.fn, args...)
}

func (c *call) quietCompiler() (end func()) {
	// All that a worker prints is filtered in any case.
	if !c.rt.options.QuietCompiler || c.rt.options.Isolate {
		return func() {}
	}
	return buildlog.Quiet()
}

// run follows a recipe for the first time. If ctx abandons it, it goes on until ended is closed.
func (c *call) run(ctx context.Context, r *recipe, on driver.Handle, what string) (id driver.Handle, ended <-chan struct{}) {
	if ctx.Err() != nil {
		c.cancelled(ctx)
	}
	if c.err != nil {
		return 0, nil
	}
	args, line := r.args(c, on)
	start, speak := c.rt.trace.Now(), c.quietCompiler()
	id, ended = c.await(ctx, args...)
	speak()
	c.rt.trace.Build(c.fn.String()[len("cl"):], what, start)
	if ended == nil {
		line.removeLinks()
	} else {
		go func() {
			<-ended
			line.removeLinks()
		}()
	}
	return id, ended
}

func (c *call) notBuilding(p *Program) {
	if p.building == nil {
		return
	}
	select {
	case <-p.building:
		p.building = nil
	default:
		c.fail(INVALID_OPERATION, "the program is still being built")
	}
}

// Build compiles and links the program. If that fails, the error has a *[BuildError].
// If ctx ends first, the compiler goes on in the background and the program must be built again.
func (p *Program) Build(ctx context.Context, options BuildOptions) error {
	return p.build(ctx, driver.BuildProgram, options, nil)
}

// StartBuild builds in the background, and then makes a callback with the result.
func (p *Program) StartBuild(ctx context.Context, options BuildOptions, done func(error)) {
	go func() {
		err := p.Build(ctx, options)
		p.rt.mu.Lock()
		defer p.rt.unlock()
		p.rt.post(func() { done(err) })
	}()
}

// Compile compiles the program for [Context.Link]. Headers are programs by the names that #include uses.
func (p *Program) Compile(ctx context.Context, options BuildOptions, headers map[string]*Program) error {
	return p.build(ctx, driver.CompileProgram, options, headers)
}

func (p *Program) build(ctx context.Context, fn driver.Func, options BuildOptions, headers map[string]*Program) error {
	p.rt.mu.Lock()
	earlier := p.building
	p.rt.mu.Unlock()
	if earlier != nil {
		select {
		case <-earlier:
		case <-ctx.Done():
		}
	}
	c := p.begin(fn)
	defer c.end()
	if ctx.Err() != nil {
		c.cancelled(ctx)
	}
	c.notBuilding(p)
	names := slices.Sorted(maps.Keys(headers))
	inputs := make([]*Program, len(names))
	for i, name := range names {
		inputs[i] = headers[name]
	}
	r := c.newRecipe(options, inputs, names)
	if c.prepare(p, options); c.err != nil {
		return c.err
	}
	running := make(chan struct{})
	defer close(running)
	p.built, p.tried, p.building, p.values = nil, r, running, nil
	clear(p.twins[:])
	_, p.building = c.run(ctx, r, p.id, p.origin.File)
	if c.explainBuild(p); chokedOnArgInfo(c.err) {
		c.err, r.bare, p.building = nil, true, running
		_, p.building = c.run(ctx, r, p.id, p.origin.File)
		c.explainBuild(p)
	}
	if c.err == nil {
		p.built = r
	}
	return c.err
}

func chokedOnArgInfo(err error) bool {
	failure, ok := errors.AsType[*BuildError](err)
	return ok && slices.ContainsFunc(failure.Logs, func(log BuildLog) bool { return quirks.ChokedOnArgInfo(log.Text) })
}

// prepare makes sure that the driver's program has the prelude that the options need.
func (c *call) prepare(p *Program, options BuildOptions) {
	prelude, err := options.prelude()
	if err != nil {
		c.fail(INVALID_BUILD_OPTIONS, "%v", err)
	}
	for r := range c.rt.records {
		if r.kind == KindKernel && r.parents[0] == p.record {
			c.rt.collect() // its kernels may only be garbage
			break
		}
	}
	for r := range c.rt.records {
		if r.kind == KindKernel && r.parents[0] == p.record {
			c.fail(INVALID_OPERATION, "a program cannot be built again while it has kernels")
		}
	}
	if c.err != nil || prelude == p.prelude || p.source == "" {
		return
	}
	if p.adopted {
		c.fail(INVALID_BUILD_OPTIONS, "an adopted program takes no defines with spaces, quotes or brackets")
	}
	if id := c.fromSource(prelude + p.source); c.err == nil {
		delete(c.rt.byID, p.id)
		c.ask(driver.ReleaseProgram, p.arg())
		p.prelude = prelude
		c.reconnect(&p.handle, id)
	}
}

// Link links compiled programs into a new one. With "-create-library" in options.Raw, that is a library.
func (ctx *Context) Link(cancel context.Context, options BuildOptions, programs ...*Program) (*Program, error) {
	c := ctx.begin(driver.LinkProgram)
	defer c.end()
	if len(programs) == 0 {
		c.fail(INVALID_VALUE, "there are no programs to link")
	}
	r := c.newRecipe(options, programs, nil)
	p := &Program{devices: ctx.devices, built: r, tried: r}
	if len(options.Devices) > 0 {
		p.devices = r.options.Devices
	}
	p.create = func(c *call) driver.Handle { return c.replay(r, driver.Handle(c.current(&ctx.handle).Word)) }
	id, _ := c.run(cancel, r, ctx.id, "")
	if c.register(p, KindProgram, id, &ctx.handle); c.refused() != SUCCESS {
		// A failed link can still give a program, which holds the log.
		p.record = &record{id: id}
		if c.explainBuild(p); id != 0 {
			c.programs = append(c.programs, id)
		}
	}
	return made(c, p)
}

func (c *call) explainBuild(p *Program) {
	status := c.refused()
	switch status {
	case BUILD_PROGRAM_FAILURE, COMPILE_PROGRAM_FAILURE, LINK_PROGRAM_FAILURE:
	case INVALID_BUILD_OPTIONS, INVALID_COMPILER_OPTIONS, INVALID_LINKER_OPTIONS:
	default:
		return
	}
	c.err = nil
	failure := &BuildError{}
	if p.id != 0 {
		failure.Logs = c.buildLogs(p)
	}
	detail := failure.Error()
	if status <= INVALID_VALUE {
		detail = strings.TrimSuffix("the compiler does not take the options "+quoted(p.tried.options.String())+"\n"+detail, "\n"+emptyLog)
	}
	c.failWith(status, failure, "%s", detail)
}

// BuildLogs returns each device's status and log from the last build, which is where warnings are.
func (p *Program) BuildLogs() ([]BuildLog, error) {
	c := p.begin(driver.GetProgramBuildInfo)
	defer c.end()
	if c.notBuilding(p); c.err != nil {
		return nil, c.err
	}
	logs := c.buildLogs(p)
	return logs, c.err
}

func (c *call) buildLogs(p *Program) []BuildLog {
	var logs []BuildLog
	for _, d := range p.devices {
		log := BuildLog{Device: d}
		log.Status = BuildStatus(c.query(driver.GetProgramBuildInfo, PROGRAM_BUILD_STATUS, p.arg(), d.arg()).Int())
		log.Text = c.query(driver.GetProgramBuildInfo, PROGRAM_BUILD_LOG, p.arg(), d.arg()).Text()
		c.forgive()
		if p.tried != nil {
			log.Text = strings.NewReplacer(p.tried.links...).Replace(log.Text)
		}
		log.Diagnostics = p.diagnostics(log.Text)
		logs = append(logs, log)
	}
	return logs
}
