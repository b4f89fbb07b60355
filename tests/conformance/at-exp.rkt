#lang at-exp racket
(define n 4)
(define (lines . parts) (displayln (apply ~a parts)))

@lines{
  kernel void scale(global float@n *x) {
    x[get_global_id(0)] *= @(* n 2).0f;  @; a comment
    @(string-join (for/list ([i 2]) @~a{f(@i);}))

  }
}

(for-each writeln '(
 @f{a b} @f[1 2]{x} @f[] @f{} @{text} @[1] @f @(g 1){x} @f{a @g{b} c @x d} @f{@x[1]} @f{a {b} c} @f{ a }  @f{ }
 @f{a@|x|b} @f{a@|x y|b} @f{a@||b} @f{a@"}"b} @f{@"@"} @f{a@|"s"|b} @|x| @f{@|x|[1]} @f{@1 @#t @'q}
 @f|{a } @b |@c{d} e}| @f|<<{a }| b |<<@c}>>| @f|{a |{b}| c}| @'f{a} @`f{@,x @,@y} @@f{a}{b} a@b |@| "@s"
 @f{a @;{gone} b} @;{gone} @; gone
 @f{a @; gone
    b}
 @f{one
    two
      three}
 @f{one
   two
  three}
 @f{one
        two}
 @f{  one
      two  }
 @f{
   one

     two

 }
 @f{
 }
 @f{

 }
 @f{
   @a
     @b c
   @||  d @||
 }
 @f{a
	b
		c}
 @f{a {
     b
    }}
 @f{λ → "q" \n ;c}))
