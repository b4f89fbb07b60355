package lab_test

import "testing"

func TestInfoListsOnlyTheExtensionsThatADeviceHas(t *testing.T) {
	p := newPrompt(t)
	p.gives(`(string? (info (info (current-device) 'platform) 'icd-suffix-khr))`, "#t")
	p.gives(`(eq? (hash-has-key? (info (current-device)) 'warp-size-nv)
	              (and (member "cl_nv_device_attribute_query" (info (current-device) 'extensions)) #t))`, "#t")
}
