package main

import (
	"context"
	"fmt"
	"strings"
)

const shells = "bash zsh fish"

// completion prints a script for a shell, made from the tables of flags and subcommands.
func (a *app) completion(context.Context) error {
	script, ok := map[string]func() string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[a.args[0]]
	if !ok {
		return usageErrorf("usage: %s", a.subcommand.usage())
	}
	_, err := fmt.Fprint(a.console.Out, script())
	return err
}

// choices are the words to offer for a flag's argument.
func (f flagHelp) choices() string {
	if f.name == "device" {
		return "gpu cpu accelerator"
	}
	return ""
}

func (f flagHelp) takesPath() bool { return f.takes == "FILE" || f.takes == "DIR" }

func bashCompletion() string {
	var flags, withArgument []string
	var cases strings.Builder
	for _, f := range flagHelps() {
		if flags = append(flags, spell(f.name)); f.takes == "" {
			continue
		}
		withArgument = append(withArgument, spell(f.name))
		if f.takesPath() {
			fmt.Fprintf(&cases, "    %s) return ;;\n", spell(f.name))
		} else {
			fmt.Fprintf(&cases, "    %s) compopt +o default 2>/dev/null; words=%q ;;\n", spell(f.name), f.choices())
		}
	}
	return fmt.Sprintf(`_clrepl() {
  local word=${COMP_WORDS[COMP_CWORD]} first= words= i
  for ((i = 1; i < COMP_CWORD; i++)); do
    case ${COMP_WORDS[i]} in
      %s|=) [[ ${COMP_WORDS[i+1]} == = ]] || ((i++)) ;;
      -*) ;;
      *) first=${COMP_WORDS[i]}; break ;;
    esac
  done
  case ${COMP_WORDS[COMP_CWORD-1]} in
%s    *) case $first:$word in
      completion:*) words=%q ;;
      jupyter:*) words="install --prefix" ;;
      :-*|test:-*|bench:-*|devices:-*|doctor:-*) words=%q ;;
      :*) words=%q; compopt -o filenames 2>/dev/null; mapfile -t COMPREPLY < <(compgen -f -- "$word") ;;
    esac ;;
  esac
  COMPREPLY+=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _clrepl clrepl
`, strings.Join(withArgument, "|"), &cases, shells, strings.Join(flags, " "), strings.Join(subcommandNames(), " "))
}

func zshCompletion() string {
	var flags, subs strings.Builder
	for _, f := range flagHelps() {
		action := "(" + f.choices() + ")"
		if f.takesPath() {
			action = "_files"
		}
		if f.takes == "" {
			fmt.Fprintf(&flags, "    '%s[%s]'\n", spell(f.name), f.does)
		} else {
			fmt.Fprintf(&flags, "    '*%s[%s]:%s:%s'\n", spell(f.name), f.does, strings.ReplaceAll(f.takes, ":", `\:`), action)
		}
	}
	for _, sub := range subcommands() {
		fmt.Fprintf(&subs, "    '%s:%s'\n", sub.name, sub.does)
	}
	return fmt.Sprintf(`#compdef clrepl
_clrepl() {
  local state line flags subcommands
  flags=(
%s  )
  subcommands=(
%s  )
  _arguments $flags '1: :->first' '*: :->rest' && return
  case $state:$line[1] in
    first:*) _describe subcommand subcommands; _files ;;
    rest:completion) compadd %s ;;
    rest:jupyter) compadd install ;;
    rest:devices|rest:doctor|rest:doc) ;;
    rest:*) _files ;;
  esac
}
if [[ $funcstack[1] == _clrepl ]]; then _clrepl "$@"; else compdef _clrepl clrepl; fi
`, &flags, &subs, shells)
}

func fishCompletion() string {
	var script strings.Builder
	for _, sub := range subcommands() {
		fmt.Fprintf(&script, "complete -c clrepl -n 'not __fish_seen_subcommand_from %s' -a %s -d '%s'\n", strings.Join(subcommandNames(), " "), sub.name, sub.does)
	}
	fmt.Fprintf(&script, "complete -c clrepl -n '__fish_seen_subcommand_from completion' -x -a '%s'\n", shells)
	script.WriteString("complete -c clrepl -n '__fish_seen_subcommand_from jupyter' -x -a install\n")
	for _, f := range flagHelps() {
		kind, argument := "-l", ""
		if len(f.name) == 1 {
			kind = "-s"
		}
		if f.takesPath() {
			argument = " -r"
		} else if f.takes != "" {
			argument = fmt.Sprintf(" -x -a '%s'", f.choices())
		}
		fmt.Fprintf(&script, "complete -c clrepl %s %s%s -d '%s'\n", kind, f.name, argument, f.does)
	}
	return script.String()
}
