package stdlib

import "github.com/clrepl/clrepl/interp"

// A queue's elements are front, and then back reversed.
const queueSource = `
(struct queue (front back length) #:mutable)
(define (make-queue) (queue '() '() 0))
(define (checked who q) (unless (queue? q) (raise-argument-error who "queue?" q)) q)
(define (queue-empty? q) (eq? 0 (queue-length (checked 'queue-empty? q))))
(define (non-empty-queue? v) (and (queue? v) (not (queue-empty? v))))
(define (enqueue! q v)
  (set-queue-back! (checked 'enqueue! q) (cons v (queue-back q)))
  (set-queue-length! q (+ (queue-length q) 1)))
(define (enqueue-front! q v)
  (set-queue-front! (checked 'enqueue-front! q) (cons v (queue-front q)))
  (set-queue-length! q (+ (queue-length q) 1)))
(define (dequeue! q)
  (unless (non-empty-queue? q) (raise-type-error 'dequeue! "non-empty queue" q))
  (when (null? (queue-front q))
    (set-queue-front! q (reverse (queue-back q)))
    (set-queue-back! q '()))
  (set-queue-length! q (- (queue-length q) 1))
  (begin0 (car (queue-front q)) (set-queue-front! q (cdr (queue-front q)))))
(define (queue->list q) (append (queue-front (checked 'queue->list q)) (reverse (queue-back q))))
(define (in-queue q) (in-list (queue->list q)))`

func queueBuiltins() []interp.Builtin {
	const filled = "(define q (make-queue)) (enqueue! q 1) (enqueue! q 2) "
	return []interp.Builtin{
		lisp("(make-queue) -> queue", "Makes an empty queue.", "(make-queue) => #<queue>"),
		lisp("(queue? v) -> boolean", "Tells whether v is a queue.", "(queue? '()) => #f"),
		lisp("(queue-empty? q) -> boolean", "Tells whether q has no elements.", "(queue-empty? (make-queue)) => #t"),
		lisp("(non-empty-queue? v) -> boolean", "Tells whether v is a queue with an element.", "(non-empty-queue? (make-queue)) => #f"),
		lisp("(queue-length q) -> integer", "Counts the elements.", filled+"(queue-length q) => 2"),
		lisp("(enqueue! q v) -> void", "Adds v at the back.", filled+"(queue->list q) => '(1 2)"),
		lisp("(enqueue-front! q v) -> void", "Adds v at the front.", filled+"(enqueue-front! q 0) (dequeue! q) => 0"),
		lisp("(dequeue! q)", "Removes the element at the front, and gives it.", filled+"(dequeue! q) => 1"),
		lisp("(queue->list q) -> list", "Lists the elements from the front.", filled+"(queue->list q) => '(1 2)"),
		lisp("(in-queue q) -> sequence", "The elements that q has now.", filled+"(for/sum ([n (in-queue q)]) n) => 3"),
	}
}

// A pairing heap: a tree is a pair of its least element and a list of trees, and '() is no tree.
const heapSource = `
(struct heap (before? tree count) #:mutable)
(define (make-heap before?)
  (unless (and (procedure? before?) (procedure-arity-includes? before? 2)) (raise-argument-error 'make-heap "(any/c any/c . -> . any/c)" before?))
  (heap before? '() 0))
(define (meld h a b)
  (cond [(null? a) b]
        [((heap-before? h) (car a) (car b)) (list* (car a) b (cdr a))]
        [else (list* (car b) a (cdr b))]))
(define (meld-all h trees)
  (let pair-up ([trees trees] [pairs '()])
    (if (and (pair? trees) (pair? (cdr trees)))
        (pair-up (cddr trees) (cons (meld h (car trees) (cadr trees)) pairs))
        (for/fold ([all '()]) ([tree (in-list (append trees pairs))]) (meld h all tree)))))
(define (checked who h) (unless (heap? h) (raise-argument-error who "heap?" h)) h)
(define (tree-of who h)
  (when (null? (heap-tree (checked who h))) (error who "empty heap"))
  (heap-tree h))
(define (heap-add! h . elements) (heap-add-all! (checked 'heap-add! h) elements))
(define (heap-add-all! h elements)
  (checked 'heap-add-all! h)
  (for ([v (if (heap? elements) (heap->vector elements) elements)])
    (set-heap-tree! h (meld h (heap-tree h) (list v)))
    (set-heap-count! h (+ (heap-count h) 1))))
(define (heap-min h) (car (tree-of 'heap-min h)))
(define (heap-remove-min! h)
  (set-heap-tree! h (meld-all h (cdr (tree-of 'heap-remove-min! h))))
  (set-heap-count! h (- (heap-count h) 1)))
(define (heap-copy h) (struct-copy heap (checked 'heap-copy h)))
(define (vector->heap before? elements) (let ([h (make-heap before?)]) (heap-add-all! h elements) h))
(define (in-heap/consume! h)
  (define end (gensym))
  (in-producer (λ () (if (eq? 0 (heap-count h)) end (begin0 (heap-min h) (heap-remove-min! h)))) end))
(define (in-heap h) (in-heap/consume! (heap-copy h)))
(define (heap->vector h) (for/vector ([v (in-heap h)]) v))`

func heapBuiltins() []interp.Builtin {
	const filled = "(define h (make-heap <=)) (heap-add! h 3 1 2) "
	return []interp.Builtin{
		lisp("(make-heap before?) -> heap", "Makes an empty priority queue, ordered by a procedure such as <=.", "(make-heap <=) => #<heap>"),
		lisp("(heap? v) -> boolean", "Tells whether v is a heap.", "(heap? '()) => #f"),
		lisp("(heap-count h) -> integer", "Counts the elements.", filled+"(heap-count h) => 3"),
		lisp("(heap-add! h v ...) -> void", "Adds each v.", filled+"(heap-min h) => 1"),
		lisp("(heap-add-all! h elements) -> void", "Adds the elements of a list, vector or heap.", filled+"(heap-add-all! h '(0 5)) (heap-min h) => 0"),
		lisp("(heap-min h)", "The element that comes first.", filled+"(heap-min h) => 1"),
		lisp("(heap-remove-min! h) -> void", "Removes the element that comes first.", filled+"(heap-remove-min! h) (heap-min h) => 2"),
		lisp("(heap-copy h) -> heap", "A heap with the same elements, which changes separately.", filled+"(heap-remove-min! (heap-copy h)) (heap-min h) => 1"),
		lisp("(vector->heap before? elements) -> heap", "Makes a heap of the elements.", "(heap-min (vector->heap >= #(1 2))) => 2"),
		lisp("(heap->vector h) -> vector", "The elements in order.", filled+"(heap->vector h) => '#(1 2 3)"),
		lisp("(in-heap h) -> sequence", "The elements in order.", filled+"(for/list ([n (in-heap h)]) n) => '(1 2 3)"),
		lisp("(in-heap/consume! h) -> sequence", "Removes and gives the first element until there is none, with those added meanwhile.",
			filled+"(for ([n (in-heap/consume! h)]) n) (heap-count h) => 0"),
	}
}
