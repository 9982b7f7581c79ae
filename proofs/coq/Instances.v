(** What the examples share, and the simplest problem: one input, and the labels y and −y, the second with the mass s. *)

From Stability Require Export Huber Intercept.

(** H is a theorem that has been given all its hypotheses: this fails if one is left. *)
Ltac concludes H :=
  let A := type of H in let A := eval cbv beta zeta in A in
  lazymatch A with forall _, _ => fail "a hypothesis is left:" A | _ => pose proof H end.

Definition labels y := [(tt, y); (tt, - y)].
Definition share s (z : unit * R) := if Rlt_dec 0 (snd z) then 1 - s else s.
Definition constant (k : R) (_ _ : unit) := k.

Lemma sum_share y s F : 0 < y ->
  sum (labels y) (fun z => F (share s z) z) = F (1 - s) (tt, y) + F s (tt, - y).
Proof. intros. unfold share. simpl. destruct (Rlt_dec 0 y), (Rlt_dec 0 (- y)); lra. Qed.

Lemma eval_constant k f x : eval (constant k) f x = k * coefficient_sum f.
Proof. apply pairing_multiple. intros. unfold constant. ring. Qed.

Lemma dot_constant k f : dot (constant k) f f = k * coefficient_sum f ^ 2.
Proof.
  unfold dot. rewrite (pairing_multiple f (k * coefficient_sum f) (fun _ => 1));
    [unfold coefficient_sum | intros; rewrite eval_constant]; ring.
Qed.

Lemma constant_kernel k : 0 <= k -> kernel (constant k).
Proof. split; [easy|]. intros f. rewrite dot_constant. auto using Rmult_le_pos, pow2_ge_0. Qed.

Lemma share_probability y s : 0 < y -> 0 <= s <= 1 -> probability (labels y) (share s).
Proof.
  split.
  - repeat constructor; [intros [[= ?] | []]; lra | easy].
  - intros z. unfold share. destruct (Rlt_dec _ _); lra.
  - etransitivity; [now apply (sum_share y s (fun p _ => p)) | lra].
Qed.
