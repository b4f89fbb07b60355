package dynamic

import (
	"flag"
	"fmt"
	"reflect"
)

// Flags has the script's versions of the parts of package flag that print the usage.
type Flags struct {
	// Recovered is told that a panic of the script has been recovered.
	Recovered func()
}

// withoutZeroDefaults calls show, which prints the usage of set. Package flag leaves out a default that prints as its
// type's zero value does, but the zero value that it makes of a wrapper always prints as nothing. So while show runs,
// such a default of a script's type is empty too.
func (s Flags) withoutZeroDefaults(set *flag.FlagSet, show func()) {
	defaults := map[*flag.Flag]string{}
	defer func() {
		for f, text := range defaults {
			f.DefValue = text
		}
	}()
	var failures []error
	set.VisitAll(func(f *flag.Flag) {
		box, isBox := Unbox(f.Value)
		if !isBox {
			return
		}
		zero, err := zeroText(box.Type, f.Name)
		if err != nil {
			s.Recovered()
			failures = append(failures, err)
		}
		if err != nil || zero == f.DefValue {
			defaults[f] = f.DefValue
			f.DefValue = ""
		}
	})
	show()
	if len(failures) > 0 {
		fmt.Fprintln(set.Output())
	}
	for _, err := range failures {
		fmt.Fprintln(set.Output(), err)
	}
}

// zeroText calls String on the zero value of t, or on a pointer to one. It reports a panic as package flag does.
func zeroText(t *Type, flagName string) (text string, err error) {
	zero, name := reflect.Zero(t.Stored), t.Name
	if t.Stored.Kind() == reflect.Pointer {
		zero, name = reflect.New(t.Stored.Elem()).Convert(t.Stored), t.Elem.Name
	}
	defer func() {
		if caught := recover(); caught != nil {
			err = fmt.Errorf("panic calling String method on zero %s for flag %s: %v", name, flagName, caught)
		}
	}()
	return MethodOf[func() string](Box{t, zero.Interface()}, "String")(), nil
}

// PrintDefaults is the method of that name of a flag.FlagSet.
func (s Flags) PrintDefaults(set *flag.FlagSet) { s.withoutZeroDefaults(set, set.PrintDefaults) }

// Parse is the method of that name of a flag.FlagSet. A set with no Usage prints a usage that no wrapper can reach,
// so meanwhile it has one that prints the same.
func (s Flags) Parse(set *flag.FlagSet, arguments []string) error {
	if set.Usage == nil {
		standard := s.NewFlagSet(set.Name(), flag.ContinueOnError)
		standard.SetOutput(set.Output())
		set.Usage = func() {
			standard.Usage() // It has no flags, so this prints only the heading.
			s.PrintDefaults(set)
		}
		defer func() { set.Usage = nil }()
	}
	return set.Parse(arguments)
}

// NewFlagSet is flag.NewFlagSet.
func (s Flags) NewFlagSet(name string, handling flag.ErrorHandling) *flag.FlagSet {
	set := flag.NewFlagSet(name, handling)
	usage := set.Usage
	set.Usage = func() { s.withoutZeroDefaults(set, usage) }
	return set
}
