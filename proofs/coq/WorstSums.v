(** What at most k changes can add to a sum, and how an audit cuts a set of problems by its changes.
    An item is a row or a group of rows. *)

From Coq Require Import Permutation Sorted.
From Stability Require Export Sums.

Section WorstSums.
Context {A : Type}.
Implicit Types (l : list A) (x : A -> R) (chosen : A -> bool).

Definition sum_of_chosen chosen l x := sum l (fun a => if chosen a then x a else 0).
Definition count chosen l := length (filter chosen l).

(** The largest sum of at most k terms. *)
Fixpoint worst k l x := match l, k with
  | a :: rest, S fewer => Rmax (x a + worst fewer rest x) (worst k rest x)
  | _, _ => 0 end.

Theorem chosen_le_worst chosen l x : forall k, (count chosen l <= k)%nat -> sum_of_chosen chosen l x <= worst k l x.
Proof.
  unfold count, sum_of_chosen. induction l as [|a l IH]; intros [|k]; simpl; try lra; destruct (chosen a); simpl; intros H.
  - easy.
  - generalize (IH _ H). destruct l; simpl; lra.
  - generalize (IH k ltac:(lia)). cases; lra.
  - generalize (IH _ H). cases; lra.
Qed.

(** Any threshold gives a bound, with no sorting. *)
Theorem worst_le_threshold theta l x : 0 <= theta ->
  forall k, worst k l x <= INR k * theta + sum l (fun a => Rmax 0 (x a - theta)).
Proof.
  intros Htheta. induction l as [|a l IH]; intros k.
  - generalize (pos_INR k). destruct k; cbn [worst sum]; nra.
  - generalize (Rmax_l 0 (x a - theta)) (Rmax_r 0 (x a - theta)) (IH k). destruct k as [|k]; cbn [worst sum].
    + destruct l; cbn [worst]; lra.
    + generalize (IH k). rewrite S_INR. intros. apply Rmax_lub; lra.
Qed.

(** The best threshold gives the sum of the k largest positive parts. *)
Theorem worst_le_largest l x sorted k : Permutation (map (fun a => Rmax 0 (x a)) l) sorted -> StronglySorted Rge sorted ->
  worst k l x <= sum (firstn k sorted) (fun v => v).
Proof.
  intros Hsame Hsorted. set (theta := nth k sorted 0).
  assert (Hpos : Forall (Rle 0) sorted) by (rewrite <- Hsame, Forall_map, Forall_forall; intros; apply Rmax_l).
  assert (Htheta : 0 <= theta) by (unfold theta; destruct (nth_in_or_default k sorted 0) as [H | ->];
    [now apply (proj1 (Forall_forall _ _) Hpos) | lra]).
  eapply Rle_trans; [now apply (worst_le_threshold theta)|].
  replace (sum l _) with (sum sorted (fun v => Rmax 0 (v - theta))).
  - right. unfold theta. clear - Hsorted Hpos. revert k.
    induction Hsorted as [|v rest _ IH Hv]; intros [|k]; try (simpl; lra).
    + simpl. rewrite Forall_forall in Hv. rewrite (sum_ext _ _ (fun _ => 0)), sum_zero; [|intros u ?%Hv]; cases; lra.
    + inversion_clear Hpos. rewrite S_INR. simpl. rewrite <- IH, Rmax_right; [ring | | easy]. rewrite Forall_forall in Hv.
      destruct (nth_in_or_default k rest 0) as [?%Hv | ->]; lra.
  - transitivity (sum (map (fun a => Rmax 0 (x a)) l) (fun v => Rmax 0 (v - theta))).
    + clear - Hsame. clearbody theta. induction Hsame; simpl; lra.
    + rewrite sum_map. apply sum_ext. intros a _. clearbody theta. unfold Rmax at 2. destruct (Rle_dec 0 (x a)); cases; lra.
Qed.

(** The children of a split leave out no problem. It makes none of the moves, or there is a first that it makes. *)
Theorem moves_cover (made : A -> bool) moves : count made moves = O \/
  exists before move after, moves = before ++ move :: after /\ count made before = O /\ made move = true.
Proof.
  unfold count. induction moves as [|a moves IH]; [now left|]. destruct (made a) eqn:E; [right; now exists [], a, moves|].
  destruct IH as [H | (before & move & after & -> & H)]; [left | right; exists (a :: before), move, after]; simpl;
    now rewrite E.
Qed.
End WorstSums.
