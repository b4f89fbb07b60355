package history

import "os"

// lock does nothing, as Windows cannot lock a folder.
func lock(*os.File) {}
