-- | Haskell for c_main.c and Splice.hs to call.
module Exported (churn) where

import qualified Data.Map.Strict as Map

foreign export ccall churn :: Int -> Int

churn :: Int -> Int
churn size = Map.size (Map.fromList [(n * 7919 `mod` 1000003, n) | n <- [1 .. size]])
