;; Entries written by hand to the calling convention, so that the runtime is tested on its own.
(module
  (import "env" "memory" (memory 1 65536 shared))

  ;; visit(counts: buffer): counts each workgroup at its flat number
  ;; modulo the size of the buffer.
  (func (export "visit") (param $block i32) (param $scratch i32)
      (param $x i32) (param $y i32) (param $z i32) (param $count i32)
    (local $flat i64) (local $slot i32)
    (local.set $flat
      (i64.add (i64.extend_i32_u (local.get $x))
        (i64.mul (i64.load32_u offset=8 (local.get $block))
          (i64.add (i64.extend_i32_u (local.get $y))
            (i64.mul (i64.load32_u offset=12 (local.get $block)) (i64.extend_i32_u (local.get $z)))))))
    (loop $next
      (local.set $slot (i32.wrap_i64
        (i64.rem_u (i64.shl (local.get $flat) (i64.const 2)) (i64.load32_u offset=28 (local.get $block)))))
      (drop (i32.atomic.rmw.add (i32.add (i32.load offset=24 (local.get $block)) (local.get $slot)) (i32.const 1)))
      (local.set $flat (i64.add (local.get $flat) (i64.const 1)))
      (br_if $next (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  ;; meet(arrived: buffer, scratches: buffer): notes its scratch, then waits for the whole grid.
  (func (export "meet") (param $block i32) (param $scratch i32) (param $x i32) (param i32 i32 i32)
    (i32.store (i32.add (i32.load offset=32 (local.get $block)) (i32.shl (local.get $x) (i32.const 2)))
      (local.get $scratch))
    (drop (i32.atomic.rmw.add (i32.load offset=24 (local.get $block)) (i32.const 1)))
    (loop $wait
      (br_if $wait (i32.lt_u (i32.atomic.load (i32.load offset=24 (local.get $block)))
                             (i32.load offset=8 (local.get $block))))))

  ;; tally(total: buffer): adds its count to an i64, without visiting the workgroups.
  (func (export "tally") (param $block i32) (param i32 i32 i32 i32) (param $count i32)
    (drop (i64.atomic.rmw.add (i32.load offset=24 (local.get $block)) (i64.extend_i32_s (local.get $count)))))

  (func (export "trap") (param i32 i32 i32 i32 i32 i32) unreachable)

  (func (export "forever") (param i32 i32 i32 i32 i32 i32) (loop $again (br $again)))

  ;; address(of: buffer) -> offset
  (func (export "address") (param $block i32) (param i32)
    (i32.store offset=32 (local.get $block) (i32.load offset=24 (local.get $block)))))
