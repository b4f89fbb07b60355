#lang racket/base
;; command-line. Its help ends the program, so that comes last.
(require racket/cmdline "support/table.rkt")

(define (parse . words)
  (define seen '())
  (define (note . what) (set! seen (cons what seen)))
  (command-line
   #:argv words
   #:usage-help "Runs a kernel." "Then checks it."
   #:once-each
   [("-v" "--verbose") "Say more" (note 'verbose)]
   [("-s" "--size") width height ("The size," (string-append "in " "pixels")) (note width height)]
   ["--fast" "Skip the check" (note 'fast)]
   ["-t" => (λ (flag n) (note flag n)) '("Tiles" "n")]
   #:once-any
   ["-c" "On the CPU" (note 'cpu)]
   [("-g" "--gpu") ("On the GPU," "if there is one") (note 'gpu)]
   #:help-labels "Building:"
   #:multi
   [("-D" "++define") name ("Define a name" "for the kernel") (note name)]
   #:final
   ["-e" "End the flags" (note 'end)]
   #:ps "See the manual."
   #:args (file [kernel "main"] . more)
   (list (reverse seen) file kernel more)))

(table
 (parse "a") (parse "a" "b" "c" "-v") (parse "--verbose" "--size" "1" "-2" "a") (parse "-vsc" "1" "2" "a") (parse "-D" "x" "++define" "y" "-t" "3" "a")
 (parse "--" "-v") (parse "-e" "-v") (parse "-5" "-v") (parse "-1.5") (parse "-") (parse "")
 (parse) (parse "-v" "--verbose") (parse "--fast" "--fast") (parse "-c" "--gpu") (parse "-s" "1") (parse "-D") (parse "-q") (parse "--quiet") (parse "-vq") (parse "+v") (parse "--size=1")
 (command-line #:argv (vector)) (command-line #:argv '("a")) (command-line #:program "p" #:argv '() #:args (x) x) (command-line #:argv '("a") #:args (x y) x)
 (command-line #:argv '("a" "b") #:args all all) (command-line #:argv '("a" "b") #:args ([x 1]) x)
 (parameterize ([current-command-line-arguments (vector "-n" "1")]) (command-line #:once-each ["-n" n "Count" (display n)]))
 (with-handlers ([exn:fail:user? (λ (e) 'for-the-user)]) (parse "-q")))

(parse "-v" "--help")
(display "not reached")
