package stdlib

import (
	"math"
	"strings"
	"time"

	"github.com/clrepl/clrepl/interp"
)

const dateFields = "second minute hour day month year week-day year-day dst? time-zone-offset"

const dateStructSource = `
(struct date (` + dateFields + `) #:transparent)
(struct date* date (nanosecond time-zone-name) #:transparent)
(define (seconds->date seconds [local? #t])
  (unless (and (rational? seconds) (< (abs seconds) 1e15)) (raise-argument-error 'seconds->date "(real-in -1e15 1e15)" seconds))
  (apply date* (%date-fields seconds local?)))`

const dateSource = `
(define date-display-format (make-parameter 'american))
(define (current-date) (seconds->date (/ (current-inexact-milliseconds) 1000)))
(define (find-seconds second minute hour day month year [local? #t])
  (define fields (list second minute hour day month year))
  (or (and (andmap fixnum? fields) (%find-seconds fields local?))
      (error 'find-seconds "non-existent date\n  wanted: ~a" fields)))
(define (date->seconds d [local? #t])
  (find-seconds (date-second d) (date-minute d) (date-hour d) (date-day d) (date-month d) (date-year d) local?))
(define (date->string d [time? #f])
  (or (%date->string (date->seconds d #f) (date-time-zone-offset d) (date-display-format) time?)
      (raise-argument-error 'date->string "a date-display-format of 'american, 'iso-8601 or 'rfc2822" (date-display-format))))`

func dateStructBuiltins() []interp.Builtin {
	const sample = "(seconds->date 3723 #f)"
	builtins := []interp.Builtin{
		lisp("(seconds->date seconds [local?]) -> date", "The date so many seconds after 1970 began, in local time or in UTC.", "(date-year (seconds->date 1e9 #f)) => 2001"),
		lisp("(date "+dateFields+") -> date", "Makes a date.", "(date-day (date 0 0 0 2 1 1970 5 1 #f 0)) => 2"),
		lisp("(date? v) -> boolean", "Tells whether v is a date.", "(date? "+sample+") => #t"),
		lisp("(date*-nanosecond d) -> integer", "The part of a second in a date from seconds->date.", "(date*-nanosecond (seconds->date 0.5)) => 500000000"),
		lisp("(date*-time-zone-name d) -> string", "The time zone of a date from seconds->date.", "(date*-time-zone-name "+sample+`) => "UTC"`),
		{Sig: "(%date-fields seconds local?)", Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
			whole := math.Floor(args[0].Float())
			t := time.Unix(int64(whole), int64((args[0].Float()-whole)*1e9)).In(zone(in, args[1]))
			name, offset := t.Zone()
			return interp.List(interp.Int(t.Second()), interp.Int(t.Minute()), interp.Int(t.Hour()), interp.Int(t.Day()), interp.Int(t.Month()), interp.Int(t.Year()),
				interp.Int(t.Weekday()), interp.Int(t.YearDay()-1), interp.Bool(t.IsDST()), interp.Int(offset), interp.Int(t.Nanosecond()), interp.String(name)), nil
		}},
	}
	inSample := strings.Fields("3 2 1 1 1 1970 4 0 #f 0")
	for i, field := range strings.Fields(dateFields) {
		builtins = append(builtins, lisp("(date-"+field+" d)", "The "+field+" field of a date.", "(date-"+field+" "+sample+") => "+inSample[i]))
	}
	return builtins
}

// zone is UTC where scripts may not know of the system.
func zone(in *interp.Interp, local interp.Value) *time.Location {
	if local.Truthy() && hasSystem(in) {
		return time.Local
	}
	return time.UTC
}

func dateBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("(current-date) -> date", "The date now, in local time.", "(date? (current-date)) => #t"),
		lisp("(date-display-format [format]) -> symbol", "How date->string writes, 'american, 'iso-8601 or 'rfc2822: a parameter.",
			`(parameterize ([date-display-format 'iso-8601]) (date->string (seconds->date 0 #f) #t)) => "1970-01-01T00:00:00"`),
		lisp("(date->string d [time?]) -> string", "Writes a date, with its time if told.", `(date->string (seconds->date 0 #f)) => "Thursday, January 1st, 1970"`),
		lisp("(date->seconds d [local?]) -> integer", "The seconds from the start of 1970 to a date.", "(date->seconds (seconds->date 77 #f) #f) => 77"),
		lisp("(find-seconds second minute hour day month year [local?]) -> integer", "The seconds from the start of 1970 to this time.", "(find-seconds 0 0 0 2 1 1970 #f) => 86400"),
		{Sig: "(%find-seconds fields local?)", Fn: findSeconds},
		{Sig: "(%date->string seconds offset format time?)", Fn: dateText},
	}
}

func findSeconds(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	var wanted [6]int
	fields, _ := args[0].Items()
	for i := range wanted {
		wanted[i] = fields[i].Int()
	}
	t := time.Date(wanted[5], time.Month(wanted[4]), wanted[3], wanted[2], wanted[1], wanted[0], 0, zone(in, args[1]))
	if wanted != [...]int{t.Second(), t.Minute(), t.Hour(), t.Day(), int(t.Month()), t.Year()} {
		return interp.False, nil
	}
	return interp.Int(t.Unix()), nil
}

func dateText(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	offset := args[1].Int()
	t := time.Unix(int64(args[0].Int()-offset), 0).In(time.FixedZone("", offset))
	ordinal := "th"
	if last := t.Day() % 10; last >= 1 && last <= 3 && t.Day()/10 != 1 {
		ordinal = []string{"st", "nd", "rd"}[last-1]
	}
	layout, known := map[string]struct{ day, time string }{
		"american": {"Monday, January 2" + ordinal + ", 2006", " 3:04:05pm"},
		"iso-8601": {time.DateOnly, "T15:04:05"},
		"rfc2822":  {"Mon, 2 Jan 2006", " 15:04:05 -0700"},
	}[args[2].Text()]
	if !known {
		return interp.False, nil
	} else if args[3].Truthy() {
		return interp.String(t.Format(layout.day + layout.time)), nil
	}
	return interp.String(t.Format(layout.day)), nil
}
