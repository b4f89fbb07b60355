package cname

import "testing"

func TestSpellings(t *testing.T) {
	for name, want := range map[string][2]string{
		"my-field":      {"my_field", "my_field"},
		"M_PI":          {"M_PI", "m_pi"},
		"a->b?":         {"a__3eb_3f", "a_to_b"},
		"1st":           {"x1st", "x1st"},
		"":              {"x", "v"},
		"float4":        {"float4_", "float4_"},
		"step":          {"step", "step_"},
		"get-global-id": {"get_global_id", "get_global_id_"},
		"particle_t":    {"particle_t", "particle_t_"},
	} {
		if got := [2]string{Identifier(name), Fresh(name)}; got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}
