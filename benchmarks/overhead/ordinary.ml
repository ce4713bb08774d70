(* Builds and sums maps; prints its result, then its minor collections. *)
module Table = Map.Make (Int)

let round (seed : int) : int =
  let keys = List.init 50_000 (fun n -> (n * 7919 + seed) mod 100_003) in
  Table.fold (fun key _ sum -> key + sum) (List.fold_left (fun table key -> Table.add key seed table) Table.empty keys) 0

let () =
  let rounds = if Sys.backend_type = Sys.Native then 16 else 4 in
  let sum = List.fold_left ( + ) 0 (List.init rounds round) in
  Printf.printf "%d\n%d\n" sum (Gc.quick_stat ()).minor_collections
