;; Builds and sorts lists; prints its result, then its collections and their CPU seconds.
(define (one-round seed)
  (apply + (list-head (sort (map (lambda (n) (modulo (+ seed (* n 7919)) 100003)) (iota 50000)) <) 1000)))

(display (apply + (map one-round (iota 20))))
(newline)
(let ((statistics (gc-stats)))
  (format #t "~a ~a\n"
          (assq-ref statistics 'gc-times)
          (exact->inexact (/ (assq-ref statistics 'gc-time-taken) internal-time-units-per-second))))
