package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/behavior/combat"
	"github.com/minigame/minigame/internal/terminal"
)

type checkOptions struct{ strict, unity, combat bool }

func checkCommand() *cobra.Command {
	var r report
	var opts checkOptions
	cmd := &cobra.Command{
		Use:   "check DIR...",
		Short: "Print the faults of every catalog in a directory, and what is legal but suspect",
		Long: `Check loads every catalog in DIR and below it: TYPE_skill.json, with
TYPE_flyobj.json and TYPE_buff.json beside it. Each finding is one line that
starts with file:line:col. The exit status is 1 if there is a fault.

A catalog without faults is also searched for what is legal but suspect. Give
all catalogs of a game at once, since they share tags and attributes.`,
		Example: "  skillcheck check --strict --ignore unused-buff Assets/Skills",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			return check(dirs, &r, opts, cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&opts.strict, "strict", false, "exit with 1 for warnings too")
	cmd.Flags().BoolVar(&opts.unity, "unity", false, "take each key and value that the Unity engine does not know for a fault")
	cmd.Flags().BoolVar(&opts.combat, "combat", false, "check the spelling of the attributes that package combat gives a meaning to")
	cmd.Flags().StringSliceVar(&r.ignored, "ignore", nil, "leave out the warnings of `RULE`; may be repeated")
	return cmd
}

func check(dirs []string, r *report, opts checkOptions, out io.Writer) error {
	for _, name := range r.ignored {
		if !slices.Contains(rules, rule(name)) {
			return fmt.Errorf("--ignore: there is no rule %q; the rules are %v", name, rules)
		}
	}
	var words vocabulary
	loaded := make(map[source]bool)
	allLoaded := true
	for _, dir := range dirs {
		sources, err := find(dir, r)
		if err != nil {
			return err
		}
		if len(sources) == 0 {
			r.print(out)
			return fmt.Errorf("there is no catalog in %s or below it: no file is named TYPE%s", dir, skillSuffix)
		}
		for _, s := range sources {
			if loaded[s] {
				continue
			}
			loaded[s] = true
			c := s.load(r)
			if c == nil {
				allLoaded = false
				continue
			}
			lint(s.dir, c, &words, r)
			if opts.unity {
				s.checkUnity(r)
			}
		}
	}
	var fixed []string
	if opts.combat {
		fixed = []string{combat.HP, combat.MaxHP, combat.MoveSpeed, combat.DamageDealt, combat.DamageTaken}
	}
	words.checkSpelling(r, fixed)
	if allLoaded { // a broken catalog may be the one that has the tag
		words.checkTags(r)
	}
	faults, warnings := r.print(out)
	fmt.Fprintf(out, "%s: %s, %s\n", plural(len(loaded), "catalog"), plural(faults, "fault"), plural(warnings, "warning"))
	if faults > 0 || opts.strict && warnings > 0 {
		return terminal.ErrReported
	}
	return nil
}
