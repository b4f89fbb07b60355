package lab

// Declaration lets a prompt show the kernel's heading while a launch is typed, and mark the current parameter in it.
func (k *cKernel) Declaration() (heading string, params []string) {
	for _, p := range k.last.Params {
		params = append(params, p.Declaration)
	}
	return k.last.Signature(), params
}

// Declaration is as for a kernel in OpenCL C.
func (k *lispKernel) Declaration() (heading string, params []string) {
	return k.signature(), k.parameters()
}
