(** Finite sums, and small facts about real numbers. *)

From Coq Require Import Classical.
From Coq Require Export Lra Psatz FunctionalExtensionality.
From Stability Require Export Definitions.

Ltac cases := unfold Rabs, Rmax, Rmin in *;
  repeat match goal with
  | |- context [Rcase_abs ?x] => destruct (Rcase_abs x)
  | |- context [Rle_dec ?x ?y] => destruct (Rle_dec x y)
  | H : context [Rcase_abs ?x] |- _ => destruct (Rcase_abs x)
  | H : context [Rle_dec ?x ?y] |- _ => destruct (Rle_dec x y)
  end.

(** The axioms of the reals decide ¬¬P, so this needs no axiom of choice. *)
Lemma decide (P : Prop) : {P} + {~ P}.
Proof. destruct (ClassicalDedekindReals.sig_not_dec P); [left; now apply NNPP | now right]. Qed.

Lemma abs_le a c : Rabs a <= c <-> - c <= a <= c.
Proof. cases; lra. Qed.

Lemma le_of_squares a b : 0 <= b -> a * a <= b * b -> a <= b.
Proof. nra. Qed.

Lemma le_of_quadratic a b : 0 <= b -> a * a <= b * a -> a <= b.
Proof. nra. Qed.

Lemma product_le a b A B : Rabs a <= A -> Rabs b <= B -> Rabs (a * b) <= A * B.
Proof. intros. rewrite Rabs_mult. apply Rmult_le_compat; auto using Rabs_pos. Qed.

Lemma div_nonneg a b : 0 <= a -> 0 < b -> 0 <= a / b.
Proof. intros Ha Hb%Rinv_0_lt_compat. unfold Rdiv. nra. Qed.

Lemma le_div a b c : 0 < c -> c * a <= b -> a <= b / c.
Proof. intros Hc H. apply (Rmult_le_reg_l c); [lra|]. replace (c * (b / c)) with b by (field; lra). lra. Qed.

Lemma max_positive a b : 0 < a -> 0 < Rmax a b.
Proof. cases; lra. Qed.

Lemma le_in_the_limit a b c : (forall t, 0 < t <= 1 -> a <= b + c * t) -> a <= b.
Proof.
  intros H. apply Rnot_lt_le. intros Hab. pose proof (H 1 ltac:(lra)).
  assert (E : c * ((a - b) / (2 * c)) = (a - b) / 2) by (field; lra).
  specialize (H ((a - b) / (2 * c)) ltac:(nra)). lra.
Qed.

Lemma discriminant a b c : 0 <= a -> (forall t, 2 * b * t <= a * t * t + c) -> b * b <= a * c.
Proof.
  intros [Ha | <-] H.
  - specialize (H (b / a)). replace b with (a * (b / a)) at 1 2 by (field; lra).
    replace b with (a * (b / a)) in H at 1 by (field; lra). nra.
  - destruct (Req_dec b 0) as [-> | Hb]; [lra|].
    specialize (H ((c + 1) / (2 * b))). replace (2 * b * _) with (c + 1) in H by (field; lra). lra.
Qed.

Lemma split_bound {A} (S : A -> Prop) (F G : A -> R) c a0 : S a0 -> (forall a b, S a -> S b -> F a + G b <= c) ->
  exists U, (forall a, S a -> F a <= U) /\ (forall b, S b -> G b <= c - U).
Proof.
  intros H0 H. destruct (completeness (fun t => exists a, S a /\ t = F a)) as (U & Hupper & Hleast).
  - exists (c - G a0). intros t (a & Ha & ->). specialize (H a a0 Ha H0). lra.
  - eauto.
  - exists U. split; [intros; apply Hupper; eauto|]. intros b Hb. enough (U <= c - G b) by lra.
    apply Hleast. intros t (a & Ha & ->). specialize (H a b Ha Hb). lra.
Qed.

Section Sums.
Context {A : Type}.
Implicit Types (l : list A) (f g : A -> R).

Lemma sum_le l f g : (forall a, In a l -> f a <= g a) -> sum l f <= sum l g.
Proof. induction l; simpl; intros H; [lra|]. apply Rplus_le_compat; auto. Qed.

Lemma sum_ext l f g : (forall a, In a l -> f a = g a) -> sum l f = sum l g.
Proof. induction l; simpl; intros H; [lra|]. f_equal; auto. Qed.

Lemma sum_plus l f g : sum l (fun a => f a + g a) = sum l f + sum l g.
Proof. induction l; simpl; lra. Qed.

Lemma sum_minus l f g : sum l (fun a => f a - g a) = sum l f - sum l g.
Proof. induction l; simpl; lra. Qed.

Lemma sum_scale l c f : sum l (fun a => c * f a) = c * sum l f.
Proof. induction l; simpl; lra. Qed.

Lemma sum_scale_r l c f : sum l (fun a => f a * c) = sum l f * c.
Proof. induction l; simpl; lra. Qed.

Lemma sum_zero l : sum l (fun _ => 0) = 0.
Proof. induction l; simpl; lra. Qed.

Lemma sum_nonneg l f : (forall a, In a l -> 0 <= f a) -> 0 <= sum l f.
Proof. intros. rewrite <- (sum_zero l). now apply sum_le. Qed.

Lemma term_le_sum l f a : (forall a, 0 <= f a) -> In a l -> f a <= sum l f.
Proof.
  intros Hf. induction l as [|b l IH]; [easy|]. simpl. generalize (Hf b) (sum_nonneg l f (fun a _ => Hf a)).
  intros ? ? [-> | ?%IH]; lra.
Qed.

Lemma sum_apart l f a : NoDup l -> In a l -> sum l f = f a + sum l (fun b => if decide (b = a) then 0 else f b).
Proof.
  induction 1 as [|b l Hb _ IH]; [easy|]. simpl.
  destruct (decide (b = a)) as [-> |]; [intros _ | intros [? | ->%IH]; easy || ring].
  rewrite Rplus_0_l. f_equal. apply sum_ext. intros c Hc. destruct (decide _); congruence.
Qed.

Lemma sum_app l l' f : sum (l ++ l') f = sum l f + sum l' f.
Proof. induction l; simpl; lra. Qed.

Lemma sum_abs_le l f g : (forall a, In a l -> Rabs (f a) <= g a) -> Rabs (sum l f) <= sum l g.
Proof.
  induction l; simpl; intros H; [rewrite Rabs_R0; lra|].
  eapply Rle_trans; [apply Rabs_triang | apply Rplus_le_compat; auto].
Qed.
End Sums.

(** Turns a comparison of linear combinations of sums over one list into that of their terms. *)
Ltac termwise k :=
  repeat first [rewrite <- sum_scale | rewrite <- sum_plus | rewrite <- sum_minus];
  first [apply sum_le | apply sum_ext | apply sum_nonneg | apply sum_abs_le]; intros k ?; cbv beta.

Lemma sum_map {A B} (m : A -> B) l f : sum (map m l) f = sum l (fun a => f (m a)).
Proof. induction l; simpl; lra. Qed.

Lemma sum_swap {A B} (l : list A) (l' : list B) f :
  sum l (fun a => sum l' (f a)) = sum l' (fun b => sum l (fun a => f a b)).
Proof. induction l; simpl; [now rewrite sum_zero | now rewrite sum_plus, IHl]. Qed.

Lemma sum_pairs {A B} (l : list A) (l' : list B) f :
  sum (list_prod l l') f = sum l (fun a => sum l' (fun b => f (a, b))).
Proof. induction l; simpl; [lra | now rewrite sum_app, sum_map, IHl]. Qed.

Lemma sum_product {A} (l : list A) f g : sum l f * sum l g = sum (list_prod l l) (fun k => f (fst k) * g (snd k)).
Proof. rewrite sum_pairs, <- sum_scale_r. apply sum_ext. intros. simpl. now rewrite sum_scale. Qed.

Lemma some_row {A} {Z : list A} {P} : probability Z P -> exists z, In z Z.
Proof. intros [_ _ H]. destruct Z as [|z]; [simpl in H; lra | now exists z; left]. Qed.

Lemma mean_le {A} (Z : list A) P f c : probability Z P -> (forall z, f z <= c) -> sum Z (fun z => P z * f z) <= c.
Proof.
  intros [_ Hp H1] H. replace c with (c * sum Z P) by (rewrite H1; ring).
  termwise z. specialize (H z). specialize (Hp z). nra.
Qed.

Lemma sum_cauchy_schwarz {A} (l : list A) w f g : (forall a, 0 <= w a) ->
  sum l (fun a => w a * f a * g a) * sum l (fun a => w a * f a * g a)
  <= sum l (fun a => w a * f a ^ 2) * sum l (fun a => w a * g a ^ 2).
Proof.
  intros Hw. apply discriminant.
  - termwise a. apply Rmult_le_pos; auto using pow2_ge_0.
  - intros t. rewrite (Rmult_comm _ t), (Rmult_comm _ t), (Rmult_comm _ t). termwise a.
    pose proof (Rmult_le_pos _ _ (Hw a) (pow2_ge_0 (t * f a - g a))). lra.
Qed.
